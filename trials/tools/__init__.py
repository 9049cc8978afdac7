"""The sandbox tools that agents use, under the benchmark's names."""

from typing import TYPE_CHECKING

from tripforge.lazy import lazy_exports

if TYPE_CHECKING:
    from trials.tools.definitions import tool_schemas
    from trials.tools.session import SandboxTools

__all__ = ["SandboxTools", "tool_schemas"]
__getattr__ = lazy_exports(__name__, {"definitions": ["tool_schemas"], "session": ["SandboxTools"]})
