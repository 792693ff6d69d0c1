// Sends a reading through `propolis proxy`, and prints it as it comes back, with its origin.
//
// npm install mqtt
// MQTT_USER=bed1 MQTT_PASSWORD=SECRET node exchange.js mqtt://127.0.0.1:1883 ward/bed1/hr
//
// A URL with ws:// and the same port uses WebSocket.
"use strict";

const mqtt = require("mqtt");

async function main() {
  const [url, topic] = process.argv.slice(2);
  const client = await mqtt.connectAsync(url, {
    protocolVersion: 5,
    username: process.env.MQTT_USER,
    password: process.env.MQTT_PASSWORD,
  });
  client.on("message", (_topic, payload, packet) => {
    // Only a protected message has these.
    const provenance = packet.properties?.userProperties ?? {};
    const level = provenance["propolis-level"] ?? "plain";
    console.log(`${payload} (${level}, from ${provenance["propolis-origin"] ?? "anyone"})`);
    client.end();
  });
  await client.subscribeAsync(topic, { qos: 1 });
  await client.publishAsync(topic, JSON.stringify({ hr: 72 }), { qos: 1 });
}

main().catch((error) => {
  console.error(error.message);
  process.exit(1);
});
