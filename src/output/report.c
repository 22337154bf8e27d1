/* Several listings as one document. In HTML it fetches nothing: its policy lets only its own script run. */
#include "base/embedded.h"
#include "base/markup.h"
#include "output/print.h"

static char *script_hash(const char *script)
{
    uint8_t digest[32];
    gsize size = sizeof digest;
    g_autoptr(GChecksum) checksum = g_checksum_new(G_CHECKSUM_SHA256);
    g_checksum_update(checksum, (const guchar *)script, -1);
    g_checksum_get_digest(checksum, digest, &size);
    return g_base64_encode(digest, size);
}

static void append_html_opening(GString *out, const char *title, const char *script)
{
    g_autofree char *hash = script_hash(script);
    g_autoptr(GString) escaped = g_string_new(NULL);
    print_escaped(escaped, title, markup_append_html);
    g_string_append_printf(out,
                           "<!DOCTYPE html>\n"
                           "<html lang=\"en\">\n"
                           "<head>\n"
                           "<meta charset=\"utf-8\">\n"
                           "<meta name=\"viewport\" content=\"width=device-width\">\n"
                           "<meta http-equiv=\"Content-Security-Policy\" content=\"default-src 'none'; "
                           "style-src 'unsafe-inline'; script-src 'sha256-%s'\">\n"
                           "<title>%s</title>\n"
                           "<style>\n%s</style>\n"
                           "</head>\n"
                           "<body>\n"
                           "<h1>%s</h1>\n",
                           hash, escaped->str, embedded_text("src/output/report.css"), escaped->str);
}

void print_report(const Printer *printer, const char *title, const GPtrArray *listings)
{
    const char *script = embedded_text("src/output/report.js");
    g_autoptr(GString) out = g_string_new(NULL);
    if (printer->format == FORMAT_HTML) {
        append_html_opening(out, title, script);
    } else {
        print_escaped(g_string_append(out, "# "), title, markup_append_markdown);
        g_string_append_c(out, '\n');
    }
    for (size_t i = 0; i < listings->len; i++) {
        print_flush(printer, g_string_append_c(out, '\n'));
        print_listing(printer, listings->pdata[i]);
    }
    if (printer->format == FORMAT_HTML)
        g_string_append_printf(out, "<script>%s</script>\n</body>\n</html>\n", script);
    print_flush(printer, out);
}
