#!/bin/bash
# Follows docs/tutorial.md as a reader would, in a module outside the checkout.
set -euo pipefail
go test -count=1 -tags integration -run FollowingTheTutorial ./experiments/gctest
