"""The earlier name of `tools.fit_luck`, which the first release's manual gave as a command."""

from tools.fit_luck import main

if __name__ == "__main__":
    main()
