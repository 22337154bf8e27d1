# Shell completions, which the program prints from its command table, and the Debian package.

bashcompletiondir = $(datadir)/bash-completion/completions
zshcompletiondir = $(datadir)/zsh/site-functions
if CAN_RUN_PROGRAM
bashcompletion_DATA = generated/bash/heaptui
zshcompletion_DATA = generated/zsh/_heaptui
endif
CLEANFILES += generated/bash/heaptui generated/zsh/_heaptui

generated/bash/heaptui generated/zsh/_heaptui: heaptui$(EXEEXT)
	$(AM_V_GEN)mkdir -p $(@D) && XDG_CONFIG_HOME=/nonexistent ./heaptui completion "$$(basename $(@D))" >$@.new
	$(AM_V_at)mv $@.new $@

SCRIPT_TESTS += tests/cli/completion.sh

EXTRA_DIST += build-aux/make-deb tests/installs.sh
deb: dist
	+$(srcdir)/build-aux/make-deb $(distdir).tar.gz $(VERSION)
