from contractcheck.cli import main

raise SystemExit(main())
