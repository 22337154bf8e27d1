#include "base/error.h"

GQuark error_domain(void)
{
    return g_quark_from_static_string("heaptui");
}

void error_set(GError **error, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    g_propagate_error(error, g_error_new_valist(error_domain(), ERROR_FAILED, format, arguments));
    va_end(arguments);
}

static GQuark column_domain(void)
{
    return g_quark_from_static_string("heaptui-column");
}

void error_set_at(GError **error, size_t column, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    g_propagate_error(error, g_error_new_valist(column_domain(), (int)column, format, arguments));
    va_end(arguments);
}

size_t error_column(const GError *error)
{
    return error->domain == column_domain() ? (size_t)error->code : 0;
}

bool error_is_cancellation(const GError *error)
{
    return g_error_matches(error, error_domain(), ERROR_CANCELLED);
}
