"""The earlier name of `tools.fit_expert`, which the first release's manual gave as a command."""

from tools.fit_expert import main

if __name__ == "__main__":
    main()
