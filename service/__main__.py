"""How `intaglio up` starts its children: `python -P -m service COMMAND`."""

from service.cli import main

if __name__ == "__main__":
    main()
