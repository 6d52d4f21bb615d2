"""Run the command line as `python -m nbframe`."""

from nbframe.cli import main

if __name__ == "__main__":
    main(prog_name="nbframe")
