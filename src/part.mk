libheaptui_a_SOURCES += \
	src/analysis/blame.c \
	src/analysis/blame.h \
	src/analysis/breakdown.c \
	src/analysis/breakdown.h \
	src/analysis/clusters.c \
	src/analysis/cuts.c \
	src/analysis/cuts.h \
	src/analysis/diff.c \
	src/analysis/diff.h \
	src/analysis/dump.c \
	src/analysis/dump.h \
	src/analysis/findings.c \
	src/analysis/findings.h \
	src/analysis/fix.c \
	src/analysis/fix.h \
	src/analysis/histogram.c \
	src/analysis/histogram.h \
	src/analysis/paths.c \
	src/analysis/paths.h \
	src/analysis/patterns.c \
	src/analysis/patterns.h \
	src/analysis/report_file.c \
	src/analysis/report_file.h \
	src/analysis/route.c \
	src/analysis/route.h \
	src/analysis/rules.c \
	src/analysis/rules.h \
	src/analysis/state.c \
	src/analysis/state.h \
	src/base/bitset.h \
	src/base/bytes.h \
	src/base/draft.c \
	src/base/draft.h \
	src/base/embedded.h \
	src/base/error.c \
	src/base/error.h \
	src/base/fatal.c \
	src/base/fatal.h \
	src/base/mapping.c \
	src/base/mapping.h \
	src/base/markup.c \
	src/base/markup.h \
	src/base/pages.c \
	src/base/pages.h \
	src/base/sort.c \
	src/base/sort.h \
	src/base/task.c \
	src/base/task.h \
	src/base/text.c \
	src/base/text.h \
	src/commands/batch.c \
	src/commands/batch.h \
	src/commands/command.h \
	src/commands/complete.c \
	src/commands/config.c \
	src/commands/cut.c \
	src/commands/destination.c \
	src/commands/dumps.c \
	src/commands/handlers.h \
	src/commands/help.c \
	src/commands/invocation.c \
	src/commands/line.c \
	src/commands/progress.c \
	src/commands/progress.h \
	src/commands/session.c \
	src/commands/session.h \
	src/commands/settings.c \
	src/commands/settings.h \
	src/commands/show.c \
	src/commands/table.c \
	src/commands/theme.c \
	src/commands/theme.h \
	src/formats/ark_names.c \
	src/formats/ark_names.h \
	src/formats/formats.c \
	src/formats/formats.h \
	src/graph/dominators.c \
	src/graph/dominators.h \
	src/graph/graph.c \
	src/graph/graph.h \
	src/graph/tree.c \
	src/graph/tree.h \
	src/heap/address_map.c \
	src/heap/address_map.h \
	src/heap/builder.c \
	src/heap/builder.h \
	src/heap/builder_scan.c \
	src/heap/cache.c \
	src/heap/cache.h \
	src/heap/heap.c \
	src/heap/heap.h \
	src/heap/interner.c \
	src/heap/interner.h \
	src/heap/model.h \
	src/heap/reader.h \
	src/heap/store.c \
	src/heap/store.h \
	src/output/data.c \
	src/output/html.c \
	src/output/print.c \
	src/output/print.h \
	src/output/text.c \
	src/query/filter.h \
	src/query/names.c \
	src/query/names.h \
	src/query/parse.c \
	src/query/pattern.c \
	src/query/pattern.h \
	src/query/run.c \
	src/views/classes.c \
	src/views/common_rows.c \
	src/views/common_rows.h \
	src/views/diff.c \
	src/views/dominators.c \
	src/views/explain.c \
	src/views/files.c \
	src/views/fix.c \
	src/views/flame.c \
	src/views/label.c \
	src/views/label.h \
	src/views/leak_groups.c \
	src/views/leak_groups.h \
	src/views/leaks.c \
	src/views/leaks_json.c \
	src/views/listing.c \
	src/views/listing.h \
	src/views/object.c \
	src/views/objects.c \
	src/views/retainers.c \
	src/views/source.c \
	src/views/summary.c \
	src/views/triage.c \
	src/views/view.c \
	src/views/view.h \
	src/views/views.h

bin_PROGRAMS = heaptui
heaptui_SOURCES = src/main.c
heaptui_LDADD = libheaptui.a $(DEPS_LIBS)

themesdir = $(pkgdatadir)/themes
dist_themes_DATA = themes/dark.theme themes/high-contrast.theme themes/light.theme themes/mono.theme \
	themes/solarized.theme

EMBEDDED += $(dist_themes_DATA) config/arkts.rules config/keys src/commands/filters.txt src/output/report.css \
	src/output/report.js
src/formats/hprof/%.o: DEFS += -Dlink_of_entry=hprof_link_of_entry
