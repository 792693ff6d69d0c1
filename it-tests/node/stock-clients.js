// Runs MQTT.js clients for the Java tests. StockProgram.java describes the lines that go in and out.
"use strict";

const readline = require("node:readline");
const mqtt = require("mqtt");

const DISCONNECT = Buffer.from([0xe0, 0]);

/** @type {Map<number, mqtt.MqttClient>} */
const clients = new Map();

/** @param {object} event */
function report(event) {
  console.log(JSON.stringify(event));
}

/** @param {any} order */
function connect(order) {
  const { client: number, will } = order;
  const client = mqtt.connect(`${order.websocket ? "ws" : "mqtt"}://127.0.0.1:${order.port}`, {
    protocolVersion: order.mqtt5 ? 5 : 4,
    clientId: order.client_id,
    username: order.name,
    password: order.secret,
    clean: !order.lasting,
    properties: order.mqtt5 && order.lasting ? { sessionExpiryInterval: 3600 } : undefined,
    will: will && { ...will, payload: Buffer.from(will.payload, "latin1") },
    connectTimeout: 120_000,
    reconnectPeriod: order.lasting ? 250 : 0,
    reconnectOnConnackError: true,
    // A lost subscription must show.
    resubscribe: false,
  });
  client.on("connect", () => report({ client: number, event: "connected" }));
  client.on("close", () => report({ client: number, event: "lost" }));
  client.on("error", (error) => report({ client: number, event: "notice", text: error.message }));
  client.on("disconnect", ({ reasonCode, properties }) =>
    report({ client: number, event: "notice", text: `${reasonCode} ${properties?.reasonString}` }),
  );
  client.on("message", (topic, payload, { qos, retain, properties }) =>
    report({
      client: number,
      event: "message",
      topic,
      payload: payload.toString("latin1"),
      qos,
      retain,
      properties: properties?.userProperties ?? {},
    }),
  );
  clients.set(number, client);
}

/**
 * @param {mqtt.MqttClient} client
 * @param {any} order
 * @returns {Promise<unknown>}
 */
function publish(client, order) {
  return client
    .publishAsync(order.topic, Buffer.from(order.payload, "latin1"), {
      qos: order.qos,
      retain: order.retain,
      properties: order.properties && { userProperties: order.properties },
    })
    .catch((error) => {
      // While MQTT.js repeats old messages it holds new ones back, and gives them up unsent if the
      // connection ends.
      if (error.message === "Connection closed") {
        return publish(client, order);
      }
      throw error;
    });
}

/**
 * Unlike `end`, waits for the proxy to close the connection, which shows that the broker knows.
 *
 * @param {mqtt.MqttClient} client
 */
async function disconnect(client) {
  if (client.connected) {
    client.options.reconnectPeriod = 0;
    client.stream.write(DISCONNECT);
    await new Promise((resolve) => client.once("close", () => resolve(undefined)));
  }
  client.end(true);
}

/**
 * @param {mqtt.MqttClient} client
 * @param {any} order
 * @returns {Promise<unknown>}
 */
async function obey(client, order) {
  switch (order.do) {
    case "subscribe":
      return client.subscribeAsync(order.filter, { qos: order.qos });
    case "unsubscribe":
      return client.unsubscribeAsync(order.filter);
    case "publish":
      return publish(client, order);
    case "break":
      return client.stream.destroy();
    case "disconnect":
      clients.delete(order.client);
      return disconnect(client);
    default:
      throw new Error(`unknown order: ${order.do}`);
  }
}

readline
  .createInterface({ input: process.stdin })
  .on("line", (line) => {
    const order = JSON.parse(line);
    const client = clients.get(order.client);
    if (client) {
      obey(client, order).then(
        () => report({ event: "done", call: order.call }),
        (error) => report({ event: "done", call: order.call, error: String(error) }),
      );
    } else {
      connect(order);
      report({ event: "done", call: order.call });
    }
  })
  .on("close", () => process.exit());
