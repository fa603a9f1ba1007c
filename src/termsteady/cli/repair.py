from termsteady.cli.options import Commands


def add_commands(commands: Commands) -> None:
    commands.add_parser("repair")
