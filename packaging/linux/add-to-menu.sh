#!/bin/sh
# Puts ARTMAP Studio in your applications menu, makes projects open by double-click, and links the artmap command
# into ~/.local/bin. The app stays in this folder, so run this again if you move it. --remove undoes it all.
set -eu

here=$(dirname "$(readlink -f "$0")")
data=${XDG_DATA_HOME:-$HOME/.local/share}
entry=$data/applications/artmap-studio.desktop
type=$data/mime/packages/artmap-studio.xml
icon=$data/icons/hicolor/scalable/apps/artmap-studio.svg
link=$HOME/.local/bin/artmap

# A command that was installed some other way is left alone. Ours sits beside this script, or did before a move.
if [ -L "$link" ] && { [ ! -e "$link" ] || [ -e "$(dirname "$(readlink "$link")")/add-to-menu.sh" ]; }; then
    rm "$link"
fi

case ${1:-} in
    "")
        for file in "$entry" "$type" "$icon" "$link"; do mkdir -p "$(dirname "$file")"; done
        # A desktop entry escapes these characters for the command line, and then each backslash for the file.
        quoted=$(printf %s "$here/artmap-studio" | sed -e 's/["`$\\]/\\&/g' -e 's/\\/\\\\/g' -e 's/%/%%/g')
        { grep -v '^Exec=' "$here/artmap-studio.desktop" && printf 'Exec="%s" %%f\n' "$quoted"; } >"$entry"
        cat "$here/artmap-studio.xml" >"$type"
        cat "$here/artmap-studio.svg" >"$icon"
        [ -e "$link" ] || ln -s "$here/artmap" "$link"
        echo "ARTMAP Studio is in your applications menu."
        ;;
    --remove)
        rm -f "$entry" "$type" "$icon"
        echo "ARTMAP Studio is out of your applications menu. Delete this folder to remove the app."
        ;;
    *)
        echo "Usage: $0 [--remove]" >&2
        exit 2
        ;;
esac

# A desktop without these tools reads the files by itself.
update-mime-database "$data/mime" 2>/dev/null || true
update-desktop-database "$data/applications" 2>/dev/null || true
