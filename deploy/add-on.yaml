# The manifest of a Home Assistant add-on. Copy it to the repository's root as config.yaml, and the Dockerfile beside it.
name: zoomloc
slug: zoomloc
version: "0.3.0"
description: Rooms that are learned from examples, from ESPresense and Theengs receivers
arch: [aarch64, amd64]
ports:
  8080/tcp: 8080
ports_description:
  8080/tcp: The page
webui: http://[HOST]:[PORT:8080]
options:
  token: null
  mqtt: mqtt://USER@core-mosquitto
  mqtt_password: null
  receivers: espresense
schema:
  token: password
  mqtt: str
  mqtt_password: password
  receivers: str
