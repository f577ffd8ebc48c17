"""What has stopped wb, said by every command, since the hooks that would say it may be the thing that is gone."""

from workbench.agents.connections import wiped, wiped_notice
from workbench.base.settings import setting_faults
from workbench.cli.output import remark
from workbench.library import Library


def warn_of_stops(library: Library) -> None:
    for fault in setting_faults(library.settings.home):
        remark(f"wb: {fault}")
    for connection in wiped(library.settings, library.cwd):
        remark("wb: {}; {}.".format(*wiped_notice(connection)))
