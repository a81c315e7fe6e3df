"""`python -m kernwell` is the `kernwell` command."""

from kernwell._command import main

main()
