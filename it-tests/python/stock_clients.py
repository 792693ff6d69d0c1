"""Runs paho clients for the Java tests. StockProgram.java describes the lines in and out."""

import json
import queue
import socket
import sys
import threading
import time
from typing import Any

from paho.mqtt import client as mqtt
from paho.mqtt.enums import CallbackAPIVersion
from paho.mqtt.packettypes import PacketTypes
from paho.mqtt.properties import Properties
from paho.mqtt.reasoncodes import ReasonCode

Order = dict[str, Any]

# paho may answer before its call has returned the Packet Identifier, so one thread does both.
work: queue.SimpleQueue[Any] = queue.SimpleQueue()


def report(**event: object) -> None:
    print(json.dumps(event), flush=True)


def properties_of(packet_type: int, **values: object) -> Properties:
    properties = Properties(packet_type)  # type: ignore[no-untyped-call]
    for name, value in values.items():
        setattr(properties, name, value)
    return properties


def await_listener(port: int) -> None:
    """Keeps paho to one attempt at reconnecting.

    At a second, it forgets which QoS 2 messages it has released, and publishes them again. Any
    broker then delivers them twice.
    """
    while True:
        try:
            socket.create_connection(("127.0.0.1", port)).close()
            return
        except ConnectionRefusedError:
            time.sleep(0.1)


class Device:
    def __init__(self, order: Order) -> None:
        self.number = order["client"]
        self.calls: dict[int | None, int] = {}
        mqtt5, lasting = order["mqtt5"], order["lasting"]
        self.paho = paho = mqtt.Client(
            CallbackAPIVersion.VERSION2,
            order["client_id"],
            clean_session=None if mqtt5 else not lasting,
            protocol=mqtt.MQTTv5 if mqtt5 else mqtt.MQTTv311,
            transport="websockets" if order["websocket"] else "tcp",
            reconnect_on_failure=lasting,
        )
        paho.username_pw_set(order["name"], order["secret"])
        paho.reconnect_delay_set(1, 1)
        if will := order.get("will"):
            paho.will_set(
                will["topic"], will["payload"].encode("latin1"), will["qos"], will["retain"]
            )
        paho.on_pre_connect = lambda _c, _u: await_listener(order["port"])
        paho.on_connect = lambda _c, _u, _f, code, _p: self.tell(
            "notice" if code.is_failure else "connected", text=str(code)
        )
        paho.on_disconnect = lambda _c, _u, _f, code, _p: self.tell("lost", text=str(code))
        paho.on_message = lambda _c, _u, message: self.on_message(message)
        paho.on_publish = lambda _c, _u, mid, code, _p: self.on_answer(mid, [code])
        paho.on_subscribe = lambda _c, _u, mid, codes, _p: self.on_answer(mid, codes)
        paho.on_unsubscribe = lambda _c, _u, mid, codes, _p: self.on_answer(mid, codes)
        if mqtt5 and lasting:
            expiry = properties_of(PacketTypes.CONNECT, SessionExpiryInterval=3600)
            paho.connect_async("127.0.0.1", order["port"], clean_start=False, properties=expiry)
        else:
            paho.connect_async("127.0.0.1", order["port"])
        paho.loop_start()

    def obey(self, order: Order) -> None:
        call = order["call"]
        match order["do"]:
            case "subscribe":
                self.calls[self.paho.subscribe(order["filter"], order["qos"])[1]] = call
            case "unsubscribe":
                self.calls[self.paho.unsubscribe(order["filter"])[1]] = call
            case "publish":
                pairs = list(order.get("properties", {}).items())
                sent = self.paho.publish(
                    order["topic"],
                    order["payload"].encode("latin1"),
                    order["qos"],
                    order["retain"],
                    properties_of(PacketTypes.PUBLISH, UserProperty=pairs) if pairs else None,
                )
                self.calls[sent.mid] = call
            case "break":
                connection = self.paho.socket()
                assert isinstance(connection, socket.socket)
                connection.shutdown(socket.SHUT_RDWR)
                report(event="done", call=call)
            case "disconnect":
                self.paho.disconnect()
                self.paho.loop_stop()
                report(event="done", call=call)
            case unknown:
                raise ValueError(f"unknown order: {unknown}")

    def tell(self, event: str, **details: object) -> None:
        work.put(lambda: report(client=self.number, event=event, **details))

    def on_message(self, message: mqtt.MQTTMessage) -> None:
        self.tell(
            "message",
            topic=message.topic,
            payload=message.payload.decode("latin1"),
            qos=message.qos,
            retain=bool(message.retain),
            properties=dict(getattr(message.properties, "UserProperty", [])),
        )

    def on_answer(self, mid: int, codes: list[ReasonCode]) -> None:
        error = next((str(code) for code in codes if code.is_failure), None)
        work.put(lambda: report(event="done", call=self.calls.pop(mid), error=error))


def read_orders() -> None:
    for line in sys.stdin:
        work.put(json.loads(line))
    work.put(None)


def main() -> None:
    devices: dict[int, Device] = {}
    threading.Thread(target=read_orders, daemon=True).start()
    while (item := work.get()) is not None:
        if callable(item):
            item()
        elif item["do"] == "connect":
            devices[item["client"]] = Device(item)
            report(event="done", call=item["call"])
        else:
            devices[item["client"]].obey(item)


if __name__ == "__main__":
    main()
