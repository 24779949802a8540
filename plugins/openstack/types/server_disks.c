/* A server's block device mappings. */
#include "plugins/openstack/types/server.h"

#define SOURCE_FIELDS                                                                              \
  {"volume_id", TEXT, .names = &volumes}, {"snapshot_id", TEXT, .names = &snapshots},              \
      {"volume_size", INTEGER}, {                                                                  \
    "delete_on_termination", BOOLEAN                                                               \
  }

const Field old_disk_fields[] = {{"device_name", TEXT, REQUIRED}, SOURCE_FIELDS, {0}};

const Field disk_fields[] = {
    {"device_name", TEXT},
    SOURCE_FIELDS,
    {"image", TEXT, .formerly = "image_id", .names = &images},
    {"swap_size", INTEGER},
    {"ephemeral_size", INTEGER, .sent_as = "volume_size", .constraint = "range: {min: 1}"},
    {"ephemeral_format", TEXT, .sent_as = "guest_format",
     .constraint = ONE_OF("ext2, ext3, ext4, xfs, ntfs")},
    {"device_type", TEXT, .constraint = ONE_OF("cdrom, disk")},
    {"disk_bus", TEXT, .constraint = ONE_OF("ide, lame_bus, sata, scsi, usb, virtio")},
    {"boot_index", INTEGER},
    {"volume_type", TEXT, .names = &volume_types},
    {0}};

static bool may_boot(Job *job, Value *disk) {
  return (has(job, disk, "volume_id") || has(job, disk, "snapshot_id") ||
          has(job, disk, "image")) &&
         !integer_at(job, disk, "boot_index");
}

void check_disks(Job *job) {
  Value *old = get(job, job->wanted, "block_device_mapping");
  Value *disks = get(job, job->wanted, "block_device_mapping_v2");
  if (count(job, old) && count(job, disks))
    at_most_one(job, job->wanted, NAMES("block_device_mapping", "block_device_mapping_v2"));
  for (size_t i = 0; i < count(job, old); i++) {
    at_least_one(job, item(job, old, i), NAMES("volume_id", "snapshot_id"));
    at_most_one(job, item(job, old, i), NAMES("volume_id", "snapshot_id"));
  }
  size_t bootable = 0;
  for (size_t i = 0; i < count(job, disks); i++) {
    Value *disk = item(job, disks, i);
    at_least_one(job, disk,
                 NAMES("volume_id", "snapshot_id", "image", "swap_size", "ephemeral_size",
                       "ephemeral_format"));
    at_most_one(job, disk,
                NAMES("volume_id", "snapshot_id", "image", "swap_size", "ephemeral_size"));
    bootable += may_boot(job, disk);
  }
  if (!bootable && !has(job, job->wanted, "image") && !find_by(job, old, "device_name", "vda"))
    reject(job, job->wanted, "a server needs an image, or a volume to boot from");
  if (bootable > 1 || (bootable && given(job, job->wanted, "image")))
    reject(job, disks,
           "a server boots from one image or volume; give the others a boot_index of -1");
}

static Value *encode_disk(Job *job, Value *disk) {
  static const char *const sources[][2] = {
      {"volume_id", "volume"}, {"snapshot_id", "snapshot"}, {"image", "image"}};
  Value *body = encode(job, disk_fields, disk);
  for (size_t i = 0; i < G_N_ELEMENTS(sources); i++)
    if (has(job, body, sources[i][0]))
      return merged(job,
                    map_of(job, "uuid", get(job, body, sources[i][0]), "source_type",
                           string(job, sources[i][1]), "destination_type", string(job, "volume"),
                           "boot_index", integer(job, 0), NULL),
                    with(job, body, sources[i][0], NULL));
  Value *blank = json(job, "{\"source_type\": \"blank\", \"destination_type\": \"local\", "
                           "\"boot_index\": -1, \"delete_on_termination\": true}");
  if (has(job, body, "swap_size"))
    blank = with(job, with(job, blank, "guest_format", string(job, "swap")), "volume_size",
                 get(job, body, "swap_size"));
  return merged(job, blank, with(job, body, "swap_size", NULL));
}

/* In the older form, a server boots from the device vda. */
Value *encode_disks(Job *job, Value *image) {
  Value *old = get(job, job->wanted, "block_device_mapping");
  Value *disks = get(job, job->wanted, "block_device_mapping_v2");
  Value *encoded = NULL;
  for (size_t i = 0; i < count(job, old); i++) {
    Value *disk = item(job, old, i);
    bool boots = g_str_has_suffix(text_at(job, disk, "device_name"), "vda");
    disks = appended(job, disks, with(job, disk, "boot_index", integer(job, boots ? 0 : -1)));
  }
  for (size_t i = 0; i < count(job, disks); i++)
    encoded = appended(job, encoded, encode_disk(job, item(job, disks, i)));
  if (!encoded || !image || find_by(job, encoded, "boot_index", "0"))
    return encoded;
  /* Once there are mappings, Nova boots only from what is among them. */
  Value *root = json(job, "{\"source_type\": \"image\", \"destination_type\": \"local\", "
                          "\"boot_index\": 0, \"delete_on_termination\": true}");
  return appended(job, encoded, with(job, root, "uuid", image));
}
