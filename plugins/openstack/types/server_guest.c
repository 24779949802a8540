/* A server's user data: as it is given, or wrapped as Heat wraps it for a guest that talks back. */
#include "plugins/openstack/types/server.h"

#include "plugins/common/mime.h"
#include "plugins/openstack/http.h"

enum { LONGEST_USER_DATA = 65535 / 4 * 3 }; /* Nova's limit is on the base64 */

#define DATA_FOLDER "/var/lib/heat-cfntools"
#define OLDER_FOLDER "/var/lib/cloud/data"
#define DATA_TYPE "x-cfninitdata"

static const char cloud_config[] = "output: {all: '| tee -a /var/log/cloud-init-output.log'}\n";

static const char boothook[] =
    "#!/bin/sh\n"
    "# Templates call the cfn tools by their names in /opt/aws/bin.\n"
    "command -v cfn-create-aws-symlinks >/dev/null && cfn-create-aws-symlinks\n"
    "exit 0\n";

/* cloud-init has no handler of its own for these parts. */
static const char part_handler[] =
    "#part-handler\n"
    "import os\n"
    "def list_types():\n"
    "    return ['text/" DATA_TYPE "']\n"
    "def handle_part(data, content_type, name, payload):\n"
    "    if content_type != 'text/" DATA_TYPE "':\n"
    "        return\n"
    "    for folder in ('" DATA_FOLDER "', '" OLDER_FOLDER "'):\n"
    "        if not os.path.isdir(folder):\n"
    "            os.makedirs(folder, 0o700)\n"
    "        path = os.path.join(folder, os.path.basename(name))\n"
    "        file = os.fdopen(os.open(path, os.O_WRONLY | os.O_CREAT | os.O_TRUNC, 0o600), 'wb')\n"
    "        file.write(payload if isinstance(payload, bytes) else payload.encode('utf-8'))\n"
    "        file.close()\n";

static const char runner[] = "#!/bin/sh\n"
                             "script=" DATA_FOLDER "/cfn-userdata log=/var/log/heat-provision.log\n"
                             "[ -s $script ] || exit 0\n"
                             "chmod 700 $script\n"
                             "(umask 077 && : >>$log)\n"
                             "$script >>$log 2>&1\n"
                             "status=$?\n"
                             "cat $log\n"
                             "[ $status != 0 ] || date -u >" DATA_FOLDER "/provision-finished\n"
                             "exit $status\n";

static const char *bytes_of(Job *job, Value *text, size_t *length) {
  return host->text(job->call, unmarked(job, text), HEARTH_TEXT_PLAIN, length);
}

/* What goes to the guest does not come back, so a secret in it makes nothing else secret. */
Value *encode_for_guest(Job *job, Value *text) {
  size_t length;
  const char *bytes = bytes_of(job, text, &length);
  g_autofree char *encoded = length ? g_base64_encode((const guchar *)bytes, length) : NULL;
  return string(job, encoded);
}

static void check_transport(Job *job) {
  Value *transport = get(job, job->wanted, "software_config_transport");
  if (says(job, job->wanted, "software_config_transport", "ZAQAR_MESSAGE"))
    reject(job, transport, "ZAQAR_MESSAGE needs Zaqar, which hearth does not support");
  if (says(job, job->wanted, "software_config_transport", "POLL_SERVER_HEAT"))
    host->warn(job->call, "POLL_SERVER_HEAT needs a Keystone user for the guest, so it is given "
                          "POLL_SERVER_CFN instead");
}

/* The id of a config resource stands for its text. */
void check_user_data(Job *job) {
  Value *data = get(job, job->wanted, "user_data");
  Value *config = get(job, host->find(job->call, unmarked(job, data)), "config");
  if (config)
    job->wanted = with(job, job->wanted, "user_data", data = config);
  size_t length;
  const char *text = bytes_of(job, data, &length);
  if (config && kind_of(job, config) == HEARTH_MAP)
    reject(job, NULL, "user_data names a config that holds no text");
  else if (length > LONGEST_USER_DATA)
    reject(job, data, "user_data is longer than the 48 KiB that Nova takes");
  else if (text && g_uuid_string_is_valid(text))
    host->warn(job->call, "no config in this tree has the id in user_data, so it is taken as text");
  check_transport(job);
}

void plan_guest(Job *job) {
  if (!field_of(job, HEARTH_FIELD_OLD_PROPERTIES))
    return;
  for (const char *const *name =
           NAMES("user_data_format", "software_config_transport", "deployment_swift_data");
       *name; name++)
    if (has_changed(job, *name))
      host->warn(job->call,
                 "its guest learns of the new %s only when the server is replaced, as by --replace",
                 *name);
}

static void add_part(GArray *parts, const char *subtype, const char *filename, const char *text) {
  MimePart part = {g_strdup(subtype), g_strdup(filename), .body = g_string_new(text)};
  g_array_append_val(parts, part);
}

static void add_cfn_settings(Job *job, GArray *parts, const char *url) {
  const char *host_name = strstr(url, "://") + strlen("://");
  add_part(parts, DATA_TYPE, "cfn-metadata-server", url);
  add_part(parts, DATA_TYPE, "cfn-boto-cfg",
           print(job,
                 "[Boto]\nis_secure = %d\nhttps_validate_certificates = 1\ncfn_region_name = "
                 "heat\ncfn_region_endpoint = %.*s\n",
                 g_str_has_prefix(url, "https"), (int)strcspn(host_name, ":/"), host_name));
}

static Value *wrap_in_mime(Job *job, const char *text, size_t length, Value *enrolment) {
  Value *metadata = get(job, enrolment, "metadata");
  bool polls = says(job, job->wanted, "user_data_format", "SOFTWARE_CONFIG");
  g_autoptr(GArray) parts = mime_parts_new();
  add_part(parts, "cloud-config", "cloud-config", cloud_config);
  add_part(parts, "cloud-boothook", "boothook.sh", boothook);
  add_part(parts, "part-handler", "part-handler.py", part_handler);
  if (!polls) {
    add_part(parts, DATA_TYPE, "cfn-userdata", text);
    add_part(parts, "x-shellscript", "loguserdata.py", runner);
  } else if (!mime_read(parts, text, length)) {
    add_part(parts, "plain", NULL, text);
  }
  if (count(job, metadata))
    add_part(parts, DATA_TYPE, "cfn-init-data", json_text(job, metadata));
  if (!polls && given(job, enrolment, "metadata_url"))
    add_cfn_settings(job, parts, text_at(job, enrolment, "metadata_url"));
  g_autoptr(GString) message = mime_write(parts);
  return host->make_string(job->call, message->str, message->len);
}

static bool is_ignition(Job *job, Value *config) {
  Value *header = kind_of(job, config) == HEARTH_MAP ? get(job, config, "ignition") : NULL;
  return kind_of(job, header) == HEARTH_MAP && has(job, header, "version");
}

/* Fedora CoreOS takes no MIME, so the metadata becomes two more of its config's files. */
static Value *add_to_ignition(Job *job, Value *config, Value *metadata) {
  const int owner_and_group_read = 0640;
  Value *storage = get(job, config, "storage"), *files = get(job, storage, "files");
  Value *contents =
      map_of(job, "source",
             string(job, print(job, "data:,%s", escaped(job, json_text(job, metadata)))), NULL);
  bool is_version_2 = g_str_has_prefix(text_at(job, get(job, config, "ignition"), "version"), "2");
  if ((storage && kind_of(job, storage) != HEARTH_MAP) ||
      (files && kind_of(job, files) != HEARTH_LIST))
    return fail(job, "in its Ignition config, storage must be a map, and storage.files a list");
  for (const char *const *folder = NAMES(DATA_FOLDER, OLDER_FOLDER); *folder; folder++)
    files = appended(job, files,
                     map_of(job, "path", string(job, print(job, "%s/cfn-init-data", *folder)),
                            "mode", integer(job, owner_and_group_read), "filesystem",
                            is_version_2 ? string(job, "root") : NULL, "contents", contents, NULL));
  return string(job,
                json_text(job, with(job, config, "storage", with(job, storage, "files", files))));
}

static Value *enrol(Job *job) {
  Value *swift = get(job, job->wanted, "deployment_swift_data");
  Value *settings = map_of(job, "format", get(job, job->wanted, "user_data_format"), "transport",
                           get(job, job->wanted, "software_config_transport"), "container",
                           get(job, swift, "container"), "object", get(job, swift, "object"),
                           "collectors", json(job, "[\"ec2\"]"), NULL);
  return unmarked(job, host->enrol_guest(job->call, settings));
}

Value *encode_user_data(Job *job) {
  Value *data = get(job, job->wanted, "user_data");
  bool is_raw = says(job, job->wanted, "user_data_format", "RAW");
  bool is_software_config = says(job, job->wanted, "user_data_format", "SOFTWARE_CONFIG");
  Value *enrolment = is_raw || !is_going(job) ? NULL : enrol(job);
  size_t length = 0;
  const char *text = data ? bytes_of(job, data, &length) : "";
  if (!enrolment && !is_raw && (length || is_software_config) && is_going(job) &&
      job_count(job, "raw user data") == 1)
    host->warn(job->call,
               "user_data is passed on as it is, since the server was given no signal URL; give "
               "--signal-listen to have it wrapped as in Heat, or say \"user_data_format: RAW\"");
  if (!enrolment || !text)
    return encode_for_guest(job, data);
  Value *config = is_software_config ? json(job, text) : NULL;
  Value *wrapped = is_ignition(job, config)
                       ? add_to_ignition(job, config, get(job, enrolment, "metadata"))
                       : wrap_in_mime(job, text, length, enrolment);
  if (bytes_of(job, wrapped, &length) && length > LONGEST_USER_DATA)
    fail(job, "user_data, once wrapped for the guest, is longer than the 48 KiB that Nova takes");
  return encode_for_guest(job, wrapped);
}

void withdraw_guest(Job *job) { host->enrol_guest(job->call, NULL); }
