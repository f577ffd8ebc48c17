"""One function per command. `workbench.cli.spec` says which module has which."""
