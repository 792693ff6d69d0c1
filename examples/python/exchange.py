"""Sends a reading through `propolis proxy`, and prints it as it comes back, with its origin.

pip install paho-mqtt
MQTT_USER=bed1 MQTT_PASSWORD=SECRET python exchange.py 1883 ward/bed1/hr
"""

import os
import queue
import sys

from paho.mqtt import client as mqtt
from paho.mqtt.enums import CallbackAPIVersion

port, topic = int(sys.argv[1]), sys.argv[2]
answers: queue.Queue[bool] = queue.Queue()
messages: queue.Queue[mqtt.MQTTMessage] = queue.Queue()


def expect_success(step: str) -> None:
    if not answers.get(timeout=60):
        sys.exit(f"refused to {step}; the proxy's log has the cause")


client = mqtt.Client(CallbackAPIVersion.VERSION2, protocol=mqtt.MQTTv5)
client.username_pw_set(os.environ["MQTT_USER"], os.environ["MQTT_PASSWORD"])
client.on_connect = lambda _c, _u, _flags, code, _p: answers.put(not code.is_failure)
client.on_subscribe = lambda _c, _u, _id, codes, _p: answers.put(not codes[0].is_failure)
client.on_publish = lambda _c, _u, _id, code, _p: answers.put(not code.is_failure)
client.on_message = lambda _c, _u, message: messages.put(message)

client.connect("127.0.0.1", port)
client.loop_start()
expect_success("connect")
client.subscribe(topic, qos=1)
expect_success("subscribe")
client.publish(topic, '{"hr":72}', qos=1)
expect_success("publish")

message = messages.get(timeout=60)
# Only a protected message has these.
provenance = dict(getattr(message.properties, "UserProperty", []))
level, origin = provenance.get("propolis-level", "plain"), provenance.get("propolis-origin")
print(f"{message.payload.decode()} ({level}, from {origin or 'anyone'})")
client.disconnect()
client.loop_stop()
