#include "formats/perfetto/processes.h"

enum { TREE_PROCESSES = 1, PROCESS_PID = 1, PROCESS_COMMAND = 3, PROCESS_UID = 5 };
enum { LIST_PACKAGES = 1, PACKAGE_ITS_NAME = 1, PACKAGE_UID = 2 };
enum { ART_PID = 1, ART_NAME = 3, ART_PACKAGE = 4, ART_FAILED_BYTES = 5, ART_FREE_BYTES = 7 };

/* An app has the same uid for each user of the device, but for multiples of this. */
enum { UIDS_PER_USER = 100000, FIRST_APP_UID = 10000 };

static void free_process(void *item)
{
    Process *process = item;
    g_free(process->name);
    g_free(process->package);
    g_free(process);
}

static Process *process_with_pid(Processes *processes, uint64_t pid)
{
    void *key = GUINT_TO_POINTER((uint32_t)pid);
    Process *process = g_hash_table_lookup(processes, key);
    if (!process)
        g_hash_table_insert(processes, key, process = g_new0(Process, 1));
    return process;
}

/* The last name counts: an app is first seen under that of the zygote. */
static void replace_text(char **text, Bytes newer)
{
    if (bytes_u8(newer, 0)) {
        g_free(*text);
        *text = proto_copy_text(newer);
    }
}

static void read_tree(Processes *processes, Bytes tree)
{
    Bytes entry, command;
    for (ProtoList list = proto_list(tree, TREE_PROCESSES); proto_next_bytes(&list, &entry);) {
        Process *process = process_with_pid(processes, proto_number(entry, PROCESS_PID));
        ProtoList words = proto_list(entry, PROCESS_COMMAND);
        if (proto_next_bytes(&words, &command))
            replace_text(&process->name, command);
        process->uid = (uint32_t)proto_number(entry, PROCESS_UID);
    }
}

static void read_art_process(Processes *processes, const Packet *packet)
{
    Process *process = process_with_pid(processes, proto_number(packet->body, ART_PID));
    replace_text(&process->name, proto_bytes(packet->body, ART_NAME));
    replace_text(&process->package, proto_bytes(packet->body, ART_PACKAGE));
    ProtoField failed = proto_find(packet->body, NUMBER_TAG(ART_FAILED_BYTES));
    if (failed.tag) {
        process->out_of_memory = true;
        process->failed_bytes = failed.number;
        process->free_bytes = proto_number(packet->body, ART_FREE_BYTES);
        process->failed_at = packet->time;
    }
}

static void find_packages(Processes *processes, const Trace *trace)
{
    g_autoptr(GHashTable) by_uid = g_hash_table_new_full(NULL, NULL, NULL, g_free);
    Bytes packages, package;
    for (size_t at = 0; trace_next(trace, PACKET_PACKAGES, &at, &packages);)
        for (ProtoList list = proto_list(packages, LIST_PACKAGES); proto_next_bytes(&list, &package);)
            g_hash_table_insert(by_uid, GSIZE_TO_POINTER(proto_number(package, PACKAGE_UID) % UIDS_PER_USER),
                                proto_text(package, PACKAGE_ITS_NAME));
    GHashTableIter items;
    g_hash_table_iter_init(&items, processes);
    for (void *item; g_hash_table_iter_next(&items, NULL, &item);) {
        Process *process = item;
        size_t app = process->uid % UIDS_PER_USER;
        /* The system's own uids are shared by many packages. */
        if (!process->package && app >= FIRST_APP_UID)
            process->package = g_strdup(g_hash_table_lookup(by_uid, GSIZE_TO_POINTER(app)));
    }
}

Processes *processes_read(const Trace *trace)
{
    Processes *processes = g_hash_table_new_full(NULL, NULL, NULL, free_process);
    for (size_t number = 0; number < trace->packets->len; number++) {
        const Packet *packet = trace_packet(trace, number);
        if (packet->kind == PACKET_PROCESSES)
            read_tree(processes, packet->body);
        else if (packet->kind == PACKET_ART_PROCESS)
            read_art_process(processes, packet);
    }
    find_packages(processes, trace);
    return processes;
}

const Process *processes_find(const Processes *processes, uint32_t pid)
{
    static const Process unknown = {0};
    const Process *process = g_hash_table_lookup((Processes *)processes, GUINT_TO_POINTER(pid));
    return process ? process : &unknown;
}
