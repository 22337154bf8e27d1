/* The part of ArkUI that scenes need: its base classes, and components with their flags. */
#ifndef HEAPTUI_TESTS_RAWHEAP_ARKUI_H
#define HEAPTUI_TESTS_RAWHEAP_ARKUI_H

#include "support/rawheap_js.h"

typedef struct {
    Js *js;
    JsClass view, state, ability, frame_node;
    int32_t components;
} ArkUi;

ArkUi arkui_new(Js *js);

/* A component's class, defined at this line. */
JsClass arkui_struct(ArkUi *ui, JsFile file, const char *name, unsigned line);

/* A component with these properties of its own. Its hash is its id_, which counts from 1. */
Word arkui_component(ArkUi *ui, const JsClass *class, Word parent, bool deleted, const Property *own,
                     size_t count);

/* A component on screen, which native code holds. */
Word arkui_mounted(ArkUi *ui, const JsClass *class, Word parent, const Property *own, size_t count);

/* An @State variable. */
Word arkui_state(ArkUi *ui, Word value);

/* A closure that captures `this`, and that native code holds, as it does a listener or a timer. */
Word arkui_listen(ArkUi *ui, JsCode code, Word this);

#endif
