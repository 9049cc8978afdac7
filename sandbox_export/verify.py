"""Verifying a release wherever it is: its files, whether it loads, and its proofs."""

from catalogs.plugins import Plugins
from sandbox_export.integrity import Verification, require_sound, verify_folder
from sandbox_export.sources import ReleaseSource, opened
from tripforge.sandbox.locate import SandboxSource


def verify_release(
    release: ReleaseSource,
    *,
    bundle: ReleaseSource | None = None,
    sandbox: SandboxSource = None,
    load: bool = False,
    workers: int | None = None,
    plugin: Plugins = None,
) -> Verification:
    """Check a release in a folder, in an archive or at `hub:owner/name@revision`.

    With `bundle`, every plan and counter-plan is judged again. With `load`, `datasets` loads every config and split.
    """
    with opened(release) as folder:
        result = verify_folder(folder)
        if load and result.ok:
            from sandbox_export.loading import loading_problems

            result.problems |= loading_problems(folder)
        if bundle and result.ok:
            from sandbox_export.proofs import judge_bundle

            with opened(bundle) as bundle_folder:
                require_sound(bundle_folder, bundle)
                result.proofs, problems = judge_bundle(folder, bundle_folder, sandbox, workers, plugin)
                result.problems |= problems
    return result
