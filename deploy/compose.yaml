# zoomloc beside a broker. Put ZOOMLOC_TOKEN and MQTT_PASSWORD into a file .env in this folder, and: docker compose up -d
services:
  zoomloc:
    build:
      context: ..
      dockerfile: deploy/Dockerfile
    restart: unless-stopped
    depends_on: [mosquitto]
    ports: ["8080:8080"]
    volumes: ["site:/data"]
    environment:
      ZOOMLOC_TOKEN: ${ZOOMLOC_TOKEN:?the page needs a token}
      ZOOMLOC_MQTT: mqtt://home@mosquitto
      ZOOMLOC_MQTT_PASSWORD: ${MQTT_PASSWORD:?the broker needs a password}
      ZOOMLOC_RECEIVERS: espresense,theengs

  # Receivers and Home Assistant log in as `home`.
  mosquitto:
    image: eclipse-mosquitto:2
    restart: unless-stopped
    ports: ["1883:1883"]
    environment:
      MQTT_PASSWORD: ${MQTT_PASSWORD:?the broker needs a password}
    command:
      - sh
      - -ec
      - |
        rm -f /tmp/passwords
        mosquitto_passwd -b -c /tmp/passwords home "$$MQTT_PASSWORD"
        chown mosquitto:mosquitto /tmp/passwords
        printf 'listener 1883\npassword_file /tmp/passwords\n' > /tmp/mosquitto.conf
        exec mosquitto -c /tmp/mosquitto.conf

volumes:
  site:
