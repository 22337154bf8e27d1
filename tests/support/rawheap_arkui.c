#include "support/rawheap_arkui.h"

ArkUi arkui_new(Js *js)
{
    JsFile state = js_framework(js, "frameworks/bridge/declarative_frontend/stateMgmt.js");
    JsFile nodes = js_framework(js, "frameworks/bridge/declarative_frontend/engine/jsXNode.js");
    JsFile abilities = js_framework(js, "frameworks/js/napi/ability/ability.js");
    JsClass node_base = js_class(js, state, "ViewBuildNodeBase", 192, NULL, NO_PROPERTIES);
    JsClass view_base = js_class(js, state, "PUV2ViewBase", 258, &node_base, NO_PROPERTIES);
    ArkUi ui = {.js = js};
    ui.view = js_class(js, state, "ViewPU", 311, &view_base, NO_PROPERTIES);
    ui.state = js_class(js, state, "ObservedPropertyPU", 109, NULL, NO_PROPERTIES);
    ui.ability = js_class(js, abilities, "Ability", 5, NULL, NO_PROPERTIES);
    ui.frame_node = js_class(js, nodes, "FrameNode", 20, NULL, NO_PROPERTIES);
    js_global(js, PROPERTIES({"ViewPU", ui.view.constructor}, {"ObservedPropertyPU", ui.state.constructor},
                             {"Ability", ui.ability.constructor}, {"FrameNode", ui.frame_node.constructor}));
    return ui;
}

JsClass arkui_struct(ArkUi *ui, JsFile file, const char *name, unsigned line)
{
    return js_class(ui->js, file, name, line, &ui->view, NO_PROPERTIES);
}

Word arkui_component(ArkUi *ui, const JsClass *class, Word parent, bool deleted, const Property *own,
                     size_t count)
{
    enum { INHERITED = 4, MOST = 16 };
    Property all[MOST] = {{"id_", js_integer(++ui->components)},
                          {"isDeleting_", js_boolean(deleted)},
                          {"parent_", parent},
                          {"activeCount_", js_integer(!deleted)}};
    g_assert(INHERITED + count <= MOST);
    for (size_t i = 0; i < count; i++)
        all[INHERITED + i] = own[i];
    Word component = js_object(ui->js, class, all, INHERITED + count);
    js_set_hash(ui->js, component, (uint32_t)ui->components);
    return component;
}

Word arkui_mounted(ArkUi *ui, const JsClass *class, Word parent, const Property *own, size_t count)
{
    Word component = arkui_component(ui, class, parent, false, own, count);
    rawheap_root(ui->js->writer, component, IN_GLOBAL_HANDLE);
    return component;
}

Word arkui_state(ArkUi *ui, Word value)
{
    return js_object(ui->js, &ui->state, PROPERTIES({"wrappedValue_", value}, {"isWatched_", JS_FALSE}));
}

Word arkui_listen(ArkUi *ui, JsCode code, Word this)
{
    Word listener = js_closure(ui->js, code, js_scope(ui->js, ui->js->global_scope, &this, 1));
    rawheap_root(ui->js->writer, listener, IN_GLOBAL_HANDLE);
    return listener;
}
