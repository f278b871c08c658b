from artmap_studio.gui.app import main

if __name__ == "__main__":
    raise SystemExit(main())
