"""A fake cloud whose objects refer to each other, so that it can hold every OpenStack type."""

import uuid
from urllib.parse import urlsplit

from fake_cloud import FakeCloud

NOT_FOUND = 404, {"itemNotFound": {"message": "it is not here"}}, {}


class LinkedCloud(FakeCloud):
    """All of its state is in `objects`, which can be saved as JSON."""

    reclaims_later = False  # a deleted server is only SOFT_DELETED
    driver_metadata = None  # which a new volume gets

    def serve(self, method, target, token, body):
        if token not in self.tokens:
            return super().serve(method, target, token, body)
        collection, key, part, *rest = [*urlsplit(target).path.split("/")[5:], None, None]
        collection = collection.removeprefix("os-").replace("-", "_")
        if part:
            owner = self.objects.get(collection, {}).get(key)
            return self.serve_part(method, owner, part, rest[0], body) if owner else NOT_FOUND
        if method == "POST":
            return 201, self.create(collection, body), {}
        if key and method == "DELETE" and collection == "servers" and self.reclaims_later:
            self.objects["servers"][key]["status"] = "SOFT_DELETED"
            return 204, b"", {}
        if key and method == "DELETE":
            return self.delete(collection, key)
        if collection == "images" and key in self.objects["images"]:  # Glance wraps no object
            return 200, self.objects["images"][key], {}
        if collection == "keypairs" and not key:  # Nova wraps each of these
            return 200, {"keypairs": [{"keypair": each} for each in self.all("keypairs")]}, {}
        for group in self.all("security_groups"):
            rules = self.where("security_group_rules", security_group_id=group["id"])
            group["security_group_rules"] = rules
        query = urlsplit(target).query
        path = "/".join(filter(None, [collection, key]))
        return super().serve(method, f"/region/interface/service/v/{path}?{query}", token, body)

    def where(self, collection, **fields):
        return [each for each in self.all(collection) if fields.items() <= each.items()]

    def create(self, collection, body):
        if collection in body:  # several at once
            return {collection: [self.add(collection, **each) for each in body[collection]]}
        fields = body[collection[:-1]]
        if collection == "keypairs":
            key = self.add("keypairs", id=fields["name"], public_key="ssh-rsa public", **fields)
            return {"keypair": {**key, "private_key": "a private key"}}
        made = self.add(collection, tenant_id="id-of-a", **fields)
        if collection == "servers":
            self.boot(made)
        elif collection == "volumes":
            made.update(status="available", attachments=[])
            made["metadata"] = {**made.get("metadata", {}), **(self.driver_metadata or {})}
        elif collection == "floatingips":
            made["floating_ip_address"] = f"203.0.113.{len(self.all(collection))}"
        return {collection[:-1]: made}

    def boot(self, server):
        server.update(status="ACTIVE", flavor={"id": server.pop("flavorRef")})
        server["image"] = {"id": server.pop("imageRef")}
        for nic in server.pop("networks"):
            self.objects["ports"][nic["port"]]["device_id"] = server["id"]

    def delete(self, collection, key):
        if not self.objects.get(collection, {}).pop(key, None):
            return NOT_FOUND
        for port in self.where("ports", device_id=key):
            port["device_id"] = ""
        for rule in self.where("security_group_rules", security_group_id=key):
            del self.objects["security_group_rules"][rule["id"]]
        return 204, b"", {}

    def serve_part(self, method, owner, part, key, body):
        if part in ("tags", "metadata"):
            owner[part] = body[part]
        elif part == "add_router_interface":
            role = "network:router_interface"
            self.add("ports", device_id=owner["id"], device_owner=role, fixed_ips=[body])
        elif part == "remove_router_interface":
            (port,) = self.where("ports", device_id=owner["id"], fixed_ips=[body])
            del self.objects["ports"][port["id"]]
        elif part == "action" and "resize" in body:
            owner["flavor"] = {"id": body["resize"]["flavorRef"]}
        elif part == "action" and "forceDelete" in body:
            self.delete("servers", owner["id"])
        elif part == "action" and "os-extend" in body:
            owner["size"] = body["os-extend"]["new_size"]
        elif part == "os-volume_attachments":
            return self.serve_attachment(method, owner, key or body["volumeAttachment"]["volumeId"])
        else:
            return 400, {"error": {"message": f"the fake cloud has no {part} for {body}"}}, {}
        return 200, body, {}

    def serve_attachment(self, method, server, volume_id):
        volume = self.objects["volumes"].get(volume_id)
        if method == "POST":
            attachment = {"id": str(uuid.uuid4()), "server_id": server["id"]}
            volume.update(status="in-use", attachments=[attachment])
        elif not volume or all(each["server_id"] != server["id"] for each in volume["attachments"]):
            return NOT_FOUND
        elif method == "DELETE":
            volume.update(status="available", attachments=[])
        return 200, {"volumeAttachment": {"serverId": server["id"], "volumeId": volume_id}}, {}
