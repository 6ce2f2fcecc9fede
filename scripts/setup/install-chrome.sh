#!/bin/sh
# Installs Google Chrome from Google's own package, as root. The package adds Google's apt source, for updates.
set -eu
PATH="$PATH:/usr/lib/apt"
architecture=$(dpkg --print-architecture)
case $architecture in
  amd64 | arm64) ;;
  *) echo "Google has no Chrome for $architecture. Set browser.executable_path to another Chromium." >&2; exit 1 ;;
esac

folder=$(mktemp -d)
trap 'rm -rf "$folder"' EXIT
trap 'exit 1' HUP INT TERM
# apt reads the package as its own user.
chmod 755 "$folder"
package=google-chrome-stable_current_$architecture.deb
# apt's downloader is always there, and uses apt's proxy.
apt-helper download-file "https://dl.google.com/linux/direct/$package" "$folder/$package"
sh "$(dirname "$0")/install-debian-packages.sh" "$folder/$package"
