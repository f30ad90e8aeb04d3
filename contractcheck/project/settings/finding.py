"""Finds the settings for a path: the nearest settings file above it, under the flags."""

import os
from pathlib import Path

from contractcheck.errors import InputError
from contractcheck.project.settings import FILE_NAMES
from contractcheck.project.settings.reading import read_settings
from contractcheck.project.settings.settings import Settings, SettingsFile

_NONE = SettingsFile()


class SettingsFinder:
    def __init__(self, flags: Settings, config: Path | None = None, isolated: bool = False) -> None:
        self._flags = flags
        self._for_all = SettingsFile() if isolated else None
        self._by_folder: dict[Path, SettingsFile | None] = {}
        if config:
            self._for_all = read_settings(config)
            if self._for_all is None:
                raise InputError(f"{config}: it has no `[tool.contractcheck]` table")

    def for_path(self, path: Path | None) -> Settings:
        """None is standard input, or no program at all: the working folder's settings, without overrides."""
        return self.under_flags(self.file_in(path.parent if path else Path()), path)

    def under_flags(self, file: SettingsFile, path: Path | None) -> Settings:
        return file.for_path(path).overridden_by(self._flags)

    def excludes(self, path: Path, root: Path) -> bool:
        """For a file that was found below `root`. From the top, so the settings in an excluded folder are not read."""
        folders = [folder for folder in reversed(path.parents) if folder.is_relative_to(root)]
        return any(self.file_in(folder).exclude.match(path) for folder in folders)

    def file_in(self, folder: Path) -> SettingsFile:
        """A folder that has no settings above it takes the working folder's."""
        return self._for_all or self._nearest(Path(os.path.abspath(folder))) or self._nearest(Path.cwd()) or _NONE  # noqa: PTH100

    def _nearest(self, folder: Path) -> SettingsFile | None:
        if folder not in self._by_folder:
            paths = (folder / name for name in FILE_NAMES if os.path.lexists(folder / name))
            own = next(filter(None, map(read_settings, paths)), None)
            self._by_folder[folder] = own or (self._nearest(folder.parent) if folder.parent != folder else None)
        return self._by_folder[folder]
