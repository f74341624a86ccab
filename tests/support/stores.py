"""A data folder with its backups, for tests that lose, damage and restore it."""

import shutil
from contextlib import ExitStack

from stratamem import Memory
from stratamem._backup import backup_file
from stratamem._backup.restore import restore
from stratamem._client.admin import Admin
from stratamem._schemas.settings import load_settings

QUIET = {"embedding": {"enabled": False}, "pipeline": {"workers": 0}}


class Site(ExitStack):
    def __init__(self, folder):
        super().__init__()
        self.data, self.vault = folder / "store", folder / "vault"
        self.settings = QUIET

    def schedule(self, **backup):
        self.settings = {**QUIET, "backup": {"folder": self.vault, **backup}}

    def open(self, tenant="default", **groups):
        memory = self.enter_context(Memory(self.data, tenant=tenant, settings={**self.settings, **groups}))
        memory.engine = memory._link.backend()._engine
        return memory

    def admin(self):
        return self.enter_context(Admin(self.data, settings=self.settings))

    def back_up(self, name="backup.db"):
        return backup_file.write(self.data, self.data.parent / name).path

    def dated(self):
        return sorted(self.vault.glob("stratamem-*.db"))

    def ledger(self):
        [file] = self.vault.glob("ledger-*.db")
        return file

    def lose(self):
        self.close()
        shutil.rmtree(self.data)

    def restore(self, backup, **options):
        return restore(backup, self.data, load_settings(self.settings), **options)
