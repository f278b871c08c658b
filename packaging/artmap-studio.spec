# The one PyInstaller spec, for every system: a folder with two programs that share their libraries.
# Run it through build.py.

import os
import sys
from pathlib import Path

sys.path.insert(0, SPECPATH)

import contents
import libraries
from icons import write_icon
from notices import write_notices
from product import APP, COMMAND, COPYRIGHT, HERE, NAME, NOTICES, ROOT, SYSTEM, VERSION

IDENTIFIER = "org.artmap-studio.app"
work = Path(workpath)
icon = str(write_icon(work))

found = Analysis(
    [str(HERE / "start_window.py"), str(HERE / "start_command.py")],
    pathex=[str(ROOT)],
    datas=[(str(ROOT / folder), f"artmap_studio/{folder}") for folder in ("resources", "docs")],
    hiddenimports=[*contents.own_modules(), *contents.HIDDEN_MODULES],
    excludes=contents.excluded_modules(),
    # The kernel cache and the experiments' journal are named after the engine's source.
    module_collection_mode={"artmap_studio": "pyz+py"},
)
binaries = contents.used(found.binaries)
if SYSTEM == "linux":
    binaries = libraries.carried(binaries)
data = contents.without_loose_links(contents.used(found.datas), binaries)
write_notices(work / NOTICES, [Path(source) for _, source, _ in binaries])
data.append((NOTICES, str(work / NOTICES), "DATA"))
modules = PYZ(found.pure)


def windows_details(name, description):
    from PyInstaller.utils.win32 import versioninfo as info

    numbers = (*map(int, VERSION.split(".")[:3]), 0)
    texts = {
        "CompanyName": NAME,
        "FileDescription": description,
        "FileVersion": VERSION,
        "InternalName": name,
        "LegalCopyright": COPYRIGHT,
        "OriginalFilename": f"{name}.exe",
        "ProductName": NAME,
        "ProductVersion": VERSION,
    }
    english = info.StringTable("040904B0", [info.StringStruct(*pair) for pair in texts.items()])
    translation = info.VarFileInfo([info.VarStruct("Translation", [0x0409, 0x04B0])])
    return info.VSVersionInfo(info.FixedFileInfo(numbers, numbers), [info.StringFileInfo([english]), translation])


def executable(name, description, console, without):
    return EXE(
        modules,
        [script for script in found.scripts if script[0] not in without],
        name=name,
        console=console,
        exclude_binaries=True,
        upx=False,
        icon=None if SYSTEM == "linux" else icon,
        version=windows_details(name, description) if SYSTEM == "windows" else None,
        codesign_identity=os.environ.get("ARTMAP_MACOS_IDENTITY") or None,
        entitlements_file=str(HERE / "entitlements.plist"),
    )


folder = COLLECT(
    executable(APP, NAME, console=False, without={"start_command"}),
    # Qt's start-up hook would slow every command, and tie it to a desktop's libraries.
    executable(COMMAND, f"{NAME} command line", console=True, without={"start_window", "pyi_rth_pyside6"}),
    binaries,
    data,
    name=APP,
    upx=False,
)

if SYSTEM == "macos":
    from macos import oldest_system

    oldest, reason = oldest_system(Path(source) for _, source, _ in binaries)
    print(f"It needs macOS {oldest[0]}.{oldest[1]}, for {reason}")
    project = f"{IDENTIFIER}.project"
    tables = ["public.delimited-values-text", "org.openxmlformats.spreadsheetml.sheet", "com.microsoft.excel.xls"]
    BUNDLE(
        folder,
        name=f"{NAME}.app",
        icon=icon,
        bundle_identifier=IDENTIFIER,
        version=VERSION,
        info_plist={
            "CFBundleExecutable": APP,
            "CFBundleVersion": VERSION,
            "LSApplicationCategoryType": "public.app-category.productivity",
            "LSBackgroundOnly": False,  # PyInstaller would set it, for the console program
            "LSMinimumSystemVersion": f"{oldest[0]}.{oldest[1]}",
            "NSHighResolutionCapable": True,
            "NSHumanReadableCopyright": COPYRIGHT,
            "CFBundleDocumentTypes": [
                {
                    "CFBundleTypeName": f"{NAME} project",
                    "CFBundleTypeIconFile": Path(icon).name,
                    "CFBundleTypeRole": "Editor",
                    "LSHandlerRank": "Owner",
                    "LSItemContentTypes": [project],
                },
                {
                    "CFBundleTypeName": "Table",
                    "CFBundleTypeRole": "Viewer",
                    "LSHandlerRank": "Alternate",
                    "LSItemContentTypes": tables,
                },
            ],
            "UTExportedTypeDeclarations": [
                {
                    "UTTypeIdentifier": project,
                    "UTTypeDescription": f"{NAME} project",
                    "UTTypeConformsTo": ["public.data", "public.content"],
                    "UTTypeTagSpecification": {"public.filename-extension": ["artmap"]},
                }
            ],
        },
    )
