"""`python -m tfcompat`."""

from tfcompat._cli import main

if __name__ == "__main__":
    main(prog_name="tfcompat")
