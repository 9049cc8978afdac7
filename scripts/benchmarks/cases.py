"""Every benchmark. `Case` explains the fields, and `Inputs` the names in braces."""

from benchmarks.model import Case, Goal

_OUT = "--output-dir {out} --json"
_PLACES = (0, 1, 10), "× the places"
_TASKS = (2, 12, 120), "tasks"
_BUILD = "tripforge_cli.build: assert build_split(BuildConfig(sandbox={sandbox}, num_records={n}, output_dir={out}, "
_DESK = "Desk(Inputs({english}), DecisionLog({out} / 'decisions.jsonl'), 'benchmark')"
_REVIEW = "translation.review.commands: "


def _solve(name: str, counts: tuple[int, ...], queries: str, goal: Goal) -> Case:
    command = f"solve --sandbox {{sandbox}} --queries {queries} {_OUT}"
    python = f"tripforge.solver.batch: solve_queries({queries}, {{out}}, {{sandbox}})"
    return Case(name, counts, "queries", command, python, (goal,), notes=("solved", "impossible", "unknown"))


# fmt: off
CASES = (
    Case("help", (1,), "start", "--help", goals=(Goal(0.3, 0.15, 300, "2.5 s", size="small"),)),

    Case("build", (20, 2_000, 20_000), "records",
         "build --sandbox {sandbox} --num-records {n} --lang zh " + _OUT, _BUILD + "lang='zh')).ok", keeps="split",
         goals=(Goal(38, 25, 300, "about 3,700 s"), Goal(11, None, 500, size="large", times=("build", "usual")))),
    Case("build-contest", (20, 2_000, 20_000), "records",
         "build --sandbox {sandbox} --num-records {n} --lang zh --preset contest " + _OUT,
         _BUILD + "lang='zh', preset='contest')).ok", goals=(Goal(15, None, 300, "about 3,700 s"),)),
    Case("build-both", (20, 2_000, 20_000), "records",
         "build --sandbox {sandbox} --num-records {n} --lang both " + _OUT, _BUILD + "lang='both')).ok",
         goals=(Goal(1.6, None, 400, times=("build", "usual")),)),
    Case("build-preference", (2, 12, 120), "records",
         "build --sandbox {sandbox} --num-records {n} --lang zh --preset preference " + _OUT,
         _BUILD + "lang='zh', preset='preference')).ok"),
    Case("export", (20, 2_000, 20_000), "records", "export {split}/zh --layout shards " + _OUT,
         "tripforge_cli.export: export_dataset({split} / 'zh', {out}, layout='shards')"),
    Case("generate-seed-queries", (20, 2_000, 20_000), "trips",
         "generate seed-queries --sandbox {sandbox} --num-records {n} --lang zh " + _OUT,
         "synthetic_query_generation.seed_queries: "
         "generate_seed_queries(SeedQueryConfig(sandbox={sandbox}, num_records={n}, lang='zh', output_dir={out}))"),
    Case("generate-plans", (20, 500, 5_000), "plans",
         "generate plans --sandbox {sandbox} --num-records {n} " + _OUT,
         "synthetic_query_generation.seed_plans: "
         "generate_plans(PlansConfig(sandbox={sandbox}, num_records={n}, output_dir={out}))"),
    Case("generate-from-plans-and-audit", (20, 300, 3_000), "records",
         "generate from-plans --sandbox {sandbox} --plans-dir {valid_plans} --variants-per-plan {variants} "
         "--num-records {n} " + _OUT + " && audit dataset {out} --sandbox {sandbox} --json",
         "synthetic_query_generation.from_plans: from audit.dataset import audit_dataset; "
         "assert generate_from_plans(FromPlansConfig(sandbox={sandbox}, plans_dir={valid_plans}, num_records={n}, "
         "variants_per_plan={variants}, output_dir={out}))['num_records_generated'] == {n}; "
         "assert audit_dataset({out}, {sandbox}).passed",
         goals=(Goal(11, 5, 500, "132 s"),)),
    Case("generate-list-generators", (1,), "start", "generate list-generators --json",
         "synthetic_query_generation.registry: DEFAULT_REGISTRY.names()"),
    Case("generate-polish", (10, 100, 1_000), "queries",
         "generate polish --queries {own_queries} --model scripted --base-url {echo_model} --no-cache " + _OUT,
         "translation.polish: from tripforge.llm import open_model; "
         "polish_queries({own_queries}, {out}, open_model('scripted', base_url={echo_model}, cache=False))"),

    Case("evaluate", (20, 1_600, 16_000), "cases",
         "evaluate --sandbox {sandbox} --queries {case_queries} --plans {case_plans} --json",
         "tripforge.evaluator.batch: evaluate_plans({case_queries}, {case_plans}, {sandbox})",
         goals=(Goal(0.65, None, 300, "153 s"),)),

    _solve("solve-contest", (5, 110, 1_105), "{contest}", Goal(0.2, None, 300, size="large", each=True)),
    _solve("solve-free-form", (3, 100), "{free_form}", Goal(0.5, None, 300, each=True)),
    _solve("solve-generated", (3, 50, 500), "{own_queries}", Goal(1, None, 300, size="large", each=True)),

    Case("annotate", (10, 100, 1_000), "requests", "annotate --sandbox {sandbox} --queries {requests} " + _OUT,
         "tripforge_cli.annotate: annotate({requests}, {out}, sandbox={sandbox})",
         goals=(Goal(0.2, None, 400, each=True),), finds_faults=True),

    Case("translate-sandbox", *_PLACES, "translate sandbox --sandbox {grown_sandbox} " + _OUT,
         "translation.sandbox: translate_sandbox({grown_sandbox}, {out})",
         goals=(Goal(5, None, 400),), keeps="bilingual"),
    Case("translate-glossary", *_PLACES, "translate glossary --sandbox {grown_sandbox} --output glossary.csv --json",
         "translation.sandbox: write_glossary({grown_sandbox}, Path('glossary.csv'))"),
    Case("translate-learning", (20, 172), "pairs",
         "translate glossary --sandbox {sandbox} --queries {english_twins} --source {chinese_twins} "
         "--output glossary.tbx --json",
         "translation.sandbox: "
         "write_glossary({sandbox}, Path('glossary.tbx'), queries={english_twins}, source={chinese_twins})"),
    Case("translate-queries", (20, 933, 9_330), "queries",
         "translate queries --sandbox {sandbox} --queries {chinese} " + _OUT,
         "translation.queries: translate_queries({chinese}, {out}, {sandbox})",
         goals=(Goal(2, None, 400, "1,866 model calls"),), notes=("translated",), finds_faults=True),

    Case("audit-dataset", (20, 2_000, 20_000), "records", "audit dataset {split}/zh --sandbox {sandbox} --json",
         "audit.dataset.run: assert audit_dataset({split} / 'zh', {sandbox}).passed"),
    Case("audit-queries", (20, 677, 6_770), "queries", "audit queries --queries {english} " + _OUT,
         "audit.queries.run: audit_queries({english})", goals=(Goal(2, None, 500),), finds_faults=True),
    Case("audit-queries-100k", (None, None, 100_000), "queries", "audit queries --queries {english} " + _OUT,
         goals=(Goal(148, None, 500, size="large", times=("audit-queries", "usual")),), finds_faults=True),
    Case("audit-sandbox", *_PLACES, "audit sandbox --sandbox {bilingual_sandbox} " + _OUT,
         "audit.sandbox.run: audit_sandbox({bilingual_sandbox})", goals=(Goal(3, None, 500),), finds_faults=True),
    Case("audit-calibrate", (5, 50, 500), "queries", "audit calibrate --lang en --num-records {n} " + _OUT,
         "audit.calibration.command: calibrate_rules(sample_queries(open_sandbox('demo', 'en'), {n}))"),

    Case("repair", (20, 677, 6_770), "queries", "repair --queries {english} " + _OUT,
         "translation.repair.run: repair_queries(Inputs({english}), {out})",
         goals=(Goal(2, None, 500),), notes=("repaired",), finds_faults=True),
    Case("repair-100k", (None, None, 100_000), "queries", "repair --queries {english} " + _OUT,
         goals=(Goal(148, None, 500, size="large", times=("repair", "usual")),), finds_faults=True),
    Case("review-export", (20, 677, 6_770), "queries", "review export --queries {english} --output review.xlsx --json",
         _REVIEW + f"export_review({_DESK}, Path('review.xlsx'))"),
    Case("review-apply", (20, 677, 6_770), "queries", "review apply --queries {english} --sheet {sheet} " + _OUT,
         _REVIEW + f"assert not apply_review({_DESK}, Path('reviewed'), {{sheet}}).problems"),
    Case("review-xliff", (20, 677, 6_770), "queries",
         "review export --queries {english} --status all --output review.xlf --json && "
         "review apply --queries {english} --sheet review.xlf " + _OUT,
         _REVIEW + f"export_review({_DESK}, Path('review.xlf'), Filter('all')); "
         f"assert not apply_review({_DESK}, Path('reviewed'), Path('review.xlf')).problems"),

    Case("release-queries", (20, 10_000, 100_000), "queries", "release queries {repeated_dataset} " + _OUT,
         "sandbox_export.queries: release_queries([{repeated_dataset}], {out})",
         goals=(Goal(30, None, 500, size="large"),), keeps="query-release"),
    Case("release-training", (20, 200, 2_000), "records", "release training {split}/zh --sandbox {sandbox} " + _OUT,
         "tripforge_cli.training: release_training({split} / 'zh', {out}, sandbox={sandbox})"),
    Case("release-sandbox", *_PLACES, "release sandbox --sandbox {bilingual_sandbox} " + _OUT,
         "sandbox_export.sandbox: from tripforge.sandbox import locate_databases; "
         "release_sandbox(locate_databases({bilingual_sandbox}), {out})",
         goals=(Goal(5, None, 500),), keeps="sandbox-release"),
    Case("release-deepplanning", *_TASKS,
         "release deepplanning --queries {deepplanning}/tasks.json --database {deepplanning}/database --list-errors "
         + _OUT,
         "sandbox_export.deepplanning: release_deepplanning([{deepplanning} / 'tasks.json'], "
         "{deepplanning} / 'database', {out}, DeepPlanningReleaseOptions(list_errors=True))"),
    Case("release-fix-sandbox", *_PLACES, "release fix-sandbox --source {bilingual_sandbox} " + _OUT,
         "sandbox_export.fix_sandbox: fix_sandbox({bilingual_sandbox}, {out})"),
    Case("release-verify", *_PLACES, "release verify {sandbox_release} --json",
         "sandbox_export.verify: assert verify_release({sandbox_release}).ok", goals=(Goal(0.5, None, 500),)),
    Case("release-verify-queries", (20, 10_000, 100_000), "queries", "release verify {query_release} --json",
         "sandbox_export.verify: assert verify_release({query_release}).ok"),
    Case("release-diff", *_PLACES, "release diff {edited_sandbox} {sandbox_release} --json",
         "sandbox_export.diff: assert diff_releases({edited_sandbox}, {sandbox_release}).changes", finds_faults=True),
    Case("release-publish", (20, 1_000, 10_000), "queries",
         "release publish {query_release} --to {hubs[0]} --to {hubs[1]} --json",
         "sandbox_export.hubs.publish: assert not any(hub.error for hub in publish_release({query_release}, {hubs}))"),
    Case("fetch", (20, 1_000, 10_000), "queries", "fetch queries --repo {published} " + _OUT,
         "sandbox_export.hubs.fetch: fetch('queries', repo_id={published}, output_dir={out})"),

    Case("trial", (5, 50, 500), "queries",
         "trial --sandbox {sandbox} --queries {own_queries} --agent react --model scripted --base-url {travel_agent} "
         + _OUT,
         "trials.trial: from tripforge.llm import open_model; assert run_trial({own_queries}, TrialSettings('react'), "
         "{out}, {sandbox}, model=open_model('scripted', base_url={travel_agent})).summary.scored == {n}"),
    Case("tools-list", (1,), "start", "tools list", "trials.tools.definitions: tool_schemas()"),
    Case("tools-call", (1,), "call",
         """tools call attractions_types '{{"city": "北京"}}' --sandbox {sandbox}""",
         "trials.tools.session: from tripforge.sandbox import open_sandbox; "
         "assert SandboxTools(open_sandbox({sandbox})).call('attractions_types', dict(city='北京'))['success']",
         goals=(Goal(0.5, None, 400, size="small"),)),

    Case("deepplanning-run", *_TASKS,
         "deepplanning run --queries {deepplanning}/tasks.json --database {deepplanning}/database --model scripted "
         "--base-url {deepplanning_agent} " + _OUT,
         "trials.deepplanning.run: assert run_benchmark(dict(scripted=ModelSettings(model='scripted', "
         "base_url={deepplanning_agent})), [{deepplanning} / 'tasks.json'], {deepplanning} / 'database', {out})[0]"
         ".scored == {n}"),
    Case("deepplanning-convert", *_TASKS, "deepplanning convert --reports {deepplanning}/reports " + _OUT,
         "tripforge.deepplanning.conversion: convert_reports({deepplanning} / 'reports', {out})", finds_faults=True),
    Case("deepplanning-evaluate", *_TASKS,
         "deepplanning evaluate --queries {deepplanning}/tasks.json --database {deepplanning}/database "
         "--plans {deepplanning}/plans " + _OUT,
         "tripforge.deepplanning.evaluation: "
         "evaluate_plans({deepplanning} / 'tasks.json', {deepplanning} / 'database', {deepplanning} / 'plans', {out})"),
    Case("deepplanning-audit", *_TASKS,
         "deepplanning audit --queries {deepplanning}/tasks.json --database {deepplanning}/database " + _OUT,
         "audit.deepplanning.run: audit_tasks({deepplanning} / 'tasks.json', database={deepplanning} / 'database')",
         finds_faults=True),
    Case("deepplanning-repair", *_TASKS,
         "deepplanning repair --queries {deepplanning}/tasks.json --database {deepplanning}/database " + _OUT,
         "translation.deepplanning: repair_dates([{deepplanning} / 'tasks.json'], {out}, {deepplanning} / 'database')",
         finds_faults=True),

    Case("judge-first-sight", (20, 2_000), "plans", unit="ms",
         python="benchmarks.probes: first_sight({split} / 'zh', {sandbox})", goals=(Goal(1.5, 0.5, 300, "227 ms"),)),
    Case("reward", (20, 2_000), "replies", unit="ms",
         python="benchmarks.probes: reward({split} / 'zh', {sandbox})", goals=(Goal(1, None, 300),)),
    Case("seed-plan", (20, 500), "plans", unit="ms",
         python="benchmarks.probes: seed_plan({own_queries}, {sandbox})", goals=(Goal(5, 2, 300, "1,700 ms"),)),
    Case("tools-in-process", (20, 1_000, 10_000), "calls", unit="ms",
         python="benchmarks.probes: tool_call({sandbox}, {n})", goals=(Goal(1, None, 400),)),
    Case("tools-serve", (20, 200, 2_000), "calls", unit="ms",
         python="benchmarks.probes: tools_over_http({sandbox}, {n})"),
    Case("tools-mcp", (20, 200, 2_000), "calls", unit="ms",
         python="benchmarks.probes: tools_over_mcp({sandbox}, {n})"),
    Case("deepplanning-task", (2, 12), "tasks", unit="ms",
         python="benchmarks.probes: deepplanning_task({deepplanning})", goals=(Goal(50, None, 400),)),
    Case("deepplanning-conversion", (2, 30), "reports", unit="ms",
         python="benchmarks.probes: deepplanning_conversion({deepplanning})", goals=(Goal(5, None, 400),)),
    Case("review-serve", (20, 1_000, 10_000), "queries", unit="ms",
         python="benchmarks.probes: review_page({english})", goals=(Goal(100, None, 500, size="large"),)),
    Case("model-client", (64, 640), "calls", unit="% under the ideal rate",
         python="benchmarks.probes: model_rate({slow_model}, {n})", goals=(Goal(10, None, 400),)),
)

UPSTREAM_CASES = (
    Case("upstream-evaluator", (5, 160), "cases", unit="ms",
         python="benchmarks.peer: evaluator_speed({upstream}, {data}, {n})"),
    Case("upstream-agreement", (2, 100), "records", unit="verdicts differ",
         python="benchmarks.peer: agreement({upstream}, {sample}, {n})"),
    Case("upstream-urbantrip-blind", (1, 50), "queries", unit="% met",
         python="benchmarks.peer: urbantrip_blind({upstream}, {sample}, {sandbox}, {n})"),
    Case("upstream-urbantrip", (1, 50), "queries", unit="% solved",
         python="benchmarks.peer: urbantrip_and_solve({upstream}, {data}, {n})"),
)
# fmt: on
