dist_man_MANS = man/heaptui.1 man/heaptui-config.5
dist_doc_DATA = README.md NEWS docs/architecture.md docs/automation.md docs/capture.md docs/formats.md docs/json.md \
	docs/performance.md docs/tutorial.md
SCRIPT_TESTS += tests/cli/docs.sh
