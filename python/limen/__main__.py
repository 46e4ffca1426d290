"""Makes `python -m limen` the `limen` command."""

from limen._cli.main import main

raise SystemExit(main())
