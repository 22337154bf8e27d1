SCRIPT_TESTS += tests/cli/config.sh tests/cli/contract.sh tests/cli/planted.sh tests/cli/report.sh tests/cli/triage.sh
EXTRA_DIST += tests/cli/json.bash tests/cli/report-driver.html tests/cli/saved
