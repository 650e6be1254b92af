#!/bin/bash
# Opens a report in Chromium, its PDFs in Poppler, and its tables in pandas and R.
set -euo pipefail

packages=(chromium chromium-driver fonts-liberation poppler-utils python3-pandas python3-selenium r-base-core)
if ! dpkg -s "${packages[@]}" >/dev/null 2>&1; then
	apt-get update -qq
	DEBIAN_FRONTEND=noninteractive apt-get install -y -qq --no-install-recommends "${packages[@]}" >/dev/null
fi
PYTHON=/usr/bin/python3 go test -tags integration -count=1 -run 'Chromium|PandasAndR|PDFs' ./experiments/report
