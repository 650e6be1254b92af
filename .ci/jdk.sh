# shellcheck shell=bash
# source .ci/jdk.sh VERSION... installs those JDKs in $JDKS/VERSION.
export JDKS=$PWD/.ci/tools/jdk
for version in "$@"; do
	# A headless JVM needs none of the package's graphics libraries.
	[ -x "$JDKS/$version/bin/java" ] || micromamba create -y -q -p "$JDKS/$version" -c conda-forge --no-deps "openjdk=$version"
done
