"""Reading `translation_api_config.json`, in ChinaTravel's format."""

from dataclasses import dataclass
from pathlib import Path
from typing import Any, Literal, TypeVar

import msgspec

from tripforge.errors import InputError
from tripforge.reading import read_json

Role = Literal["api", "translation", "audit", "repair", "reaudit"]
Value = TypeVar("Value")

# The blocks that each job lays over `api`, in order.
_OVERLAYS: dict[Role, tuple[str, ...]] = {
    "api": (),
    "translation": ("translation",),
    "audit": ("audit.api",),
    "repair": ("audit.api", "audit.repair.api"),
    "reaudit": ("audit.api", "audit.reaudit.api"),
}


@dataclass(frozen=True)
class ApiConfig:
    file: Path
    content: dict[str, Any]

    @classmethod
    def read(cls, file: Path) -> "ApiConfig":
        content = read_json(file)
        if not isinstance(content, dict):
            raise InputError(f"{file} must hold a JSON object, like translation_api_config.example.json.")
        return cls(file, content)

    def get(self, name: str, kind: Any, default: Value) -> Value:
        """The value of type `kind` at a dotted name such as `audit.repair.max_attempts`."""
        section, _, key = name.rpartition(".")
        value = (self.get(section, dict, {}) if section else self.content).get(key)
        try:
            return default if value is None else msgspec.convert(value, kind, strict=False)
        except msgspec.ValidationError as error:
            raise InputError(f"{self.file}: {name} is wrong: {error}.") from None

    def path(self, name: str) -> Path | None:
        """A path setting, resolved against the config file's folder."""
        value = self.get(name, str, "")
        return self.file.parent / Path(value).expanduser() if value else None

    def request_block(self, role: Role) -> dict[str, Any]:
        block: dict[str, Any] = {}
        for name in ("api", *_OVERLAYS[role]):
            overlay: dict[str, Any] = self.get(name, dict, {})
            if overlay.get("base_url"):
                block.pop("url", None)
            block |= overlay
        return block
