# Kept by hand. OpenApiTest holds it against the controllers and their answers.
openapi: "3.1.0"
info:
  title: Propolis admin API
  version: "1"
  description: A body has at most 128 KiB. A member that is not named here is refused.
servers: [{url: "/admin/v1"}]
security: [{adminToken: []}]
paths:
  /root:
    get:
      operationId: getRoot
      tags: [Keys]
      summary: Show the public root key
      responses:
        "200":
          description: Done
          content:
            application/json:
              schema:
                type: object
                additionalProperties: false
                required: [root_key]
                properties: {root_key: {$ref: "#/components/schemas/PublicKey"}}
        default: {$ref: "#/components/responses/Refusal"}
  /keys/rotate:
    post:
      operationId: rotateKeys
      tags: [Keys]
      summary: Rotate the token and grant keys
      responses:
        "200":
          description: Done
          content:
            application/json:
              schema:
                type: object
                additionalProperties: false
                required: [retired_keys_published_until]
                properties: {retired_keys_published_until: {type: [string, "null"], format: date-time}}
        default: {$ref: "#/components/responses/Refusal"}
  /keys/replace-root:
    post:
      operationId: replaceRoot
      tags: [Keys]
      summary: Replace the root key; stored sealed messages never open again
      requestBody:
        required: true
        content:
          application/json:
            schema:
              type: object
              additionalProperties: false
              required: [old_root_key]
              properties: {old_root_key: {$ref: "#/components/schemas/PublicKey"}}
      responses:
        "200":
          description: Done
          content:
            application/json:
              schema:
                type: object
                additionalProperties: false
                required: [root_key, brokers]
                properties:
                  root_key: {$ref: "#/components/schemas/PublicKey"}
                  brokers: {type: array, items: {$ref: "#/components/schemas/Name"}}
        default: {$ref: "#/components/responses/Refusal"}
  /brokers:
    post:
      operationId: addBroker
      tags: [Brokers]
      summary: Register a broker
      requestBody:
        required: true
        content:
          application/json:
            schema:
              type: object
              additionalProperties: false
              required: [audience]
              properties: {audience: {$ref: "#/components/schemas/Name"}}
      responses:
        "201":
          description: Created
          content:
            application/json:
              schema:
                type: object
                additionalProperties: false
                required: [audience, secret, token_key]
                properties:
                  audience: {$ref: "#/components/schemas/Name"}
                  secret: {$ref: "#/components/schemas/Secret"}
                  token_key: {$ref: "#/components/schemas/Secret"}
        default: {$ref: "#/components/responses/Refusal"}
  /brokers/{audience}:
    parameters: [{$ref: "#/components/parameters/audience"}]
    get:
      operationId: getBroker
      tags: [Brokers]
      summary: Show a broker
      responses:
        "200":
          description: Done
          content: {application/json: {schema: {$ref: "#/components/schemas/Broker"}}}
        default: {$ref: "#/components/responses/Refusal"}
  /brokers/{audience}/tee:
    parameters: [{$ref: "#/components/parameters/audience"}]
    put:
      operationId: enrolRelay
      tags: [Brokers]
      summary: Enrol the relay's X25519 key
      requestBody:
        required: true
        content:
          application/json:
            schema:
              type: object
              additionalProperties: false
              required: [public_key, back_end]
              properties:
                public_key: {$ref: "#/components/schemas/PublicKey"}
                back_end: {type: string, enum: [simulator, optee-development, optee]}
                replace: {type: boolean}
                replace_device: {type: boolean, description: Trust a key that the pinned device has not endorsed}
      responses:
        "200":
          description: Done
          content: {application/json: {schema: {$ref: "#/components/schemas/Broker"}}}
        default: {$ref: "#/components/responses/Refusal"}
  /brokers/{audience}/stream-key:
    parameters: [{$ref: "#/components/parameters/audience"}]
    put:
      operationId: enrolStreamKey
      tags: [Brokers]
      summary: Enrol the stream TA's Ed25519 key
      requestBody:
        required: true
        content:
          application/json:
            schema:
              type: object
              additionalProperties: false
              required: [public_key]
              properties: {public_key: {$ref: "#/components/schemas/PublicKey"}, replace: {type: boolean}}
      responses:
        "200":
          description: Done
          content: {application/json: {schema: {$ref: "#/components/schemas/Broker"}}}
        default: {$ref: "#/components/responses/Refusal"}
  /brokers/{audience}/tls-key:
    parameters: [{$ref: "#/components/parameters/audience"}]
    put:
      operationId: setTlsKey
      tags: [Brokers]
      summary: Register the key of the broker's TLS certificate
      requestBody:
        required: true
        content:
          application/json:
            schema:
              type: object
              additionalProperties: false
              required: [certificate]
              properties: {certificate: {type: string, description: PEM}}
      responses:
        "200":
          description: Done
          content: {application/json: {schema: {$ref: "#/components/schemas/Broker"}}}
        default: {$ref: "#/components/responses/Refusal"}
  /brokers/{audience}/queries:
    parameters: [{$ref: "#/components/parameters/audience"}]
    post:
      operationId: deployQuery
      tags: [Queries]
      summary: Deploy a query
      requestBody:
        required: true
        content:
          application/json:
            schema:
              type: object
              additionalProperties: false
              required: [name, sql, output_topic]
              properties:
                name: {$ref: "#/components/schemas/Name"}
                sql: {type: string}
                output_topic: {type: string}
                role: {$ref: "#/components/schemas/Name"}
                min_sources: {type: integer, minimum: 1}
                silence_ms: {type: integer, minimum: 0}
                replace: {type: boolean}
      responses:
        "201":
          description: Created
          content: {application/json: {schema: {$ref: "#/components/schemas/Query"}}}
        default: {$ref: "#/components/responses/Refusal"}
    get:
      operationId: listQueries
      tags: [Queries]
      summary: List a broker's queries
      responses:
        "200":
          description: Done
          content:
            application/json:
              schema:
                type: object
                additionalProperties: false
                required: [queries]
                properties: {queries: {type: array, items: {$ref: "#/components/schemas/Query"}}}
        default: {$ref: "#/components/responses/Refusal"}
  /brokers/{audience}/queries/{name}:
    parameters: [{$ref: "#/components/parameters/audience"}, {$ref: "#/components/parameters/name"}]
    get:
      operationId: getQuery
      tags: [Queries]
      summary: Show a query with its SQL
      responses:
        "200": {description: Done, content: {application/json: {schema: {$ref: "#/components/schemas/Query"}}}}
        default: {$ref: "#/components/responses/Refusal"}
    delete:
      operationId: withdrawQuery
      tags: [Queries]
      summary: Withdraw a query
      responses:
        "200":
          description: Done
          content: {application/json: {schema: {$ref: "#/components/schemas/Changed"}}}
        default: {$ref: "#/components/responses/Refusal"}
  /clients:
    post:
      operationId: addClient
      tags: [Clients]
      summary: Register a client
      requestBody:
        required: true
        content:
          application/json:
            schema:
              type: object
              additionalProperties: false
              required: [name]
              properties:
                name: {$ref: "#/components/schemas/Name"}
                publish: {type: array, items: {$ref: "#/components/schemas/Filter"}}
                subscribe: {type: array, items: {$ref: "#/components/schemas/Filter"}}
      responses:
        "201":
          description: Created
          content:
            application/json:
              schema:
                type: object
                additionalProperties: false
                required: [name, secret]
                properties:
                  name: {$ref: "#/components/schemas/Name"}
                  secret: {$ref: "#/components/schemas/Secret"}
        default: {$ref: "#/components/responses/Refusal"}
    get:
      operationId: listClients
      tags: [Clients]
      summary: List clients by name
      parameters:
        - {name: after, in: query, schema: {type: string}}
        - {name: limit, in: query, schema: {type: integer, minimum: 1, maximum: 1000, default: 1000}}
      responses:
        "200":
          description: Done
          content:
            application/json:
              schema:
                type: object
                additionalProperties: false
                required: [clients]
                properties:
                  clients: {type: array, items: {$ref: "#/components/schemas/Client"}}
                  next_after: {$ref: "#/components/schemas/Name"}
        default: {$ref: "#/components/responses/Refusal"}
  /clients/{name}/revoke:
    parameters: [{$ref: "#/components/parameters/name"}]
    post:
      operationId: revokeClient
      tags: [Clients]
      summary: Revoke a client for good
      responses:
        "200":
          description: Done
          content:
            application/json:
              schema:
                type: object
                additionalProperties: false
                required: [name, credentials_expire_at]
                properties:
                  name: {$ref: "#/components/schemas/Name"}
                  credentials_expire_at: {$ref: "#/components/schemas/OlderGrantsExpireAt"}
        default: {$ref: "#/components/responses/Refusal"}
  /clients/{name}/retire:
    parameters: [{$ref: "#/components/parameters/name"}]
    post:
      operationId: retireClient
      tags: [Clients]
      summary: End a client's access for good, and keep what it had sent
      responses:
        "200":
          description: Done
          content:
            application/json:
              schema:
                type: object
                additionalProperties: false
                required: [name, credentials_expire_at]
                properties:
                  name: {$ref: "#/components/schemas/Name"}
                  credentials_expire_at: {$ref: "#/components/schemas/OlderGrantsExpireAt"}
        default: {$ref: "#/components/responses/Refusal"}
  /clients/{name}/secret:
    parameters: [{$ref: "#/components/parameters/name"}]
    post:
      operationId: resetSecret
      tags: [Clients]
      summary: Reset a client's secret and end its tokens
      responses:
        "200":
          description: Done
          content:
            application/json:
              schema:
                type: object
                additionalProperties: false
                required: [name, secret, older_grants_expire_at]
                properties:
                  name: {$ref: "#/components/schemas/Name"}
                  secret: {$ref: "#/components/schemas/Secret"}
                  older_grants_expire_at: {$ref: "#/components/schemas/OlderGrantsExpireAt"}
        default: {$ref: "#/components/responses/Refusal"}
  /clients/{name}/attributes:
    parameters: [{$ref: "#/components/parameters/name"}]
    get:
      operationId: listAttributes
      tags: [Clients]
      summary: List a client's attributes
      responses:
        "200":
          description: Done
          content:
            application/json:
              schema:
                type: object
                additionalProperties: false
                required: [attributes]
                properties:
                  attributes:
                    type: array
                    items:
                      type: object
                      additionalProperties: false
                      required: [name, value]
                      properties: {name: {$ref: "#/components/schemas/Name"}, value: {type: string}}
        default: {$ref: "#/components/responses/Refusal"}
  /clients/{name}/attributes/{attribute}:
    parameters: [{$ref: "#/components/parameters/name"}, {$ref: "#/components/parameters/attribute"}]
    put:
      operationId: setAttribute
      tags: [Clients]
      summary: Set an attribute
      requestBody:
        required: true
        content:
          application/json:
            schema:
              type: object
              additionalProperties: false
              required: [value]
              properties: {value: {type: string, description: One topic level.}}
      responses:
        "200":
          description: Done
          content: {application/json: {schema: {$ref: "#/components/schemas/Changed"}}}
        default: {$ref: "#/components/responses/Refusal"}
    delete:
      operationId: removeAttribute
      tags: [Clients]
      summary: Remove an attribute
      responses:
        "200":
          description: Done
          content: {application/json: {schema: {$ref: "#/components/schemas/Changed"}}}
        default: {$ref: "#/components/responses/Refusal"}
  /enrolments:
    post:
      operationId: issueEnrolment
      tags: [Clients]
      summary: Issue a one-time enrolment code
      requestBody:
        required: false
        content:
          application/json:
            schema:
              type: object
              additionalProperties: false
              properties:
                name: {$ref: "#/components/schemas/Name"}
                roles: {type: array, items: {$ref: "#/components/schemas/Name"}}
                expires_in: {type: integer, minimum: 1, maximum: 31536000, default: 86400}
      responses:
        "201":
          description: Created
          content:
            application/json:
              schema:
                type: object
                additionalProperties: false
                required: [id, name, roles, expires_at, code]
                properties:
                  id: {type: integer}
                  name: {type: [string, "null"]}
                  roles: {type: array, items: {$ref: "#/components/schemas/Name"}}
                  expires_at: {type: string, format: date-time}
                  code: {$ref: "#/components/schemas/Secret"}
        default: {$ref: "#/components/responses/Refusal"}
    get:
      operationId: listEnrolments
      tags: [Clients]
      summary: List the live codes
      responses:
        "200":
          description: Done
          content:
            application/json:
              schema:
                type: object
                additionalProperties: false
                required: [enrolments]
                properties: {enrolments: {type: array, items: {$ref: "#/components/schemas/Enrolment"}}}
        default: {$ref: "#/components/responses/Refusal"}
  /enrolments/{id}:
    parameters: [{$ref: "#/components/parameters/id"}]
    delete:
      operationId: withdrawEnrolment
      tags: [Clients]
      summary: Withdraw a code
      responses:
        "200":
          description: Done
          content: {application/json: {schema: {type: object, additionalProperties: false}}}
        default: {$ref: "#/components/responses/Refusal"}
  /clients/{name}/explain:
    parameters: [{$ref: "#/components/parameters/name"}]
    post:
      operationId: explain
      tags: [Policies]
      summary: Explain a decision
      requestBody:
        required: true
        content:
          application/json:
            schema:
              type: object
              additionalProperties: false
              required: [action, topic]
              properties:
                action: {$ref: "#/components/schemas/Action"}
                topic: {type: string}
                qos: {type: integer, minimum: 0, maximum: 2}
                retain: {type: boolean}
      responses:
        "200":
          description: Done
          content:
            application/json:
              schema:
                type: object
                additionalProperties: false
                required: [allowed, reason, level, decided_by, exceptions, missing_attributes]
                properties:
                  allowed: {type: boolean}
                  reason: {type: string, enum: [allow_rule, deny_rule, no_rule, limit, expiring_rule, revoked, retired]}
                  level: {$ref: "#/components/schemas/Level"}
                  decided_by: {type: array, items: {$ref: "#/components/schemas/AppliedRule"}}
                  exceptions: {type: array, items: {$ref: "#/components/schemas/AppliedRule"}}
                  missing_attributes: {type: array, items: {$ref: "#/components/schemas/Named"}}
        default: {$ref: "#/components/responses/Refusal"}
  /clients/{name}/rules:
    parameters: [{$ref: "#/components/parameters/name"}]
    post:
      operationId: addClientRule
      tags: [Policies]
      summary: Add a rule to a client
      security: [{adminToken: []}, {ownerToken: []}]
      requestBody:
        required: true
        content: {application/json: {schema: {$ref: "#/components/schemas/NewRule"}}}
      responses:
        "201":
          description: Created
          content: {application/json: {schema: {$ref: "#/components/schemas/ChangedRule"}}}
        default: {$ref: "#/components/responses/Refusal"}
    get:
      operationId: listClientRules
      tags: [Policies]
      summary: List a client's own rules
      security: [{adminToken: []}, {ownerToken: []}]
      responses:
        "200": {description: Done, content: {application/json: {schema: {$ref: "#/components/schemas/Rules"}}}}
        default: {$ref: "#/components/responses/Refusal"}
  /clients/{name}/rules/{id}:
    parameters: [{$ref: "#/components/parameters/name"}, {$ref: "#/components/parameters/id"}]
    delete:
      operationId: removeClientRule
      tags: [Policies]
      summary: Remove a rule from a client
      security: [{adminToken: []}, {ownerToken: []}]
      responses:
        "200":
          description: Done
          content: {application/json: {schema: {$ref: "#/components/schemas/ChangedRule"}}}
        default: {$ref: "#/components/responses/Refusal"}
  /roles/{name}/rules:
    parameters: [{$ref: "#/components/parameters/name"}]
    post:
      operationId: addRoleRule
      tags: [Policies]
      summary: Add a rule to a role
      security: [{adminToken: []}, {ownerToken: []}]
      requestBody:
        required: true
        content: {application/json: {schema: {$ref: "#/components/schemas/NewRule"}}}
      responses:
        "201":
          description: Created
          content: {application/json: {schema: {$ref: "#/components/schemas/ChangedRule"}}}
        default: {$ref: "#/components/responses/Refusal"}
    get:
      operationId: listRoleRules
      tags: [Policies]
      summary: List a role's own rules
      security: [{adminToken: []}, {ownerToken: []}]
      responses:
        "200": {description: Done, content: {application/json: {schema: {$ref: "#/components/schemas/Rules"}}}}
        default: {$ref: "#/components/responses/Refusal"}
  /roles/{name}/rules/{id}:
    parameters: [{$ref: "#/components/parameters/name"}, {$ref: "#/components/parameters/id"}]
    delete:
      operationId: removeRoleRule
      tags: [Policies]
      summary: Remove a rule from a role
      security: [{adminToken: []}, {ownerToken: []}]
      responses:
        "200":
          description: Done
          content: {application/json: {schema: {$ref: "#/components/schemas/ChangedRule"}}}
        default: {$ref: "#/components/responses/Refusal"}
  /roles:
    post:
      operationId: addRole
      tags: [Policies]
      summary: Add a role
      requestBody:
        required: true
        content: {application/json: {schema: {$ref: "#/components/schemas/Named"}}}
      responses:
        "201":
          description: Created
          content: {application/json: {schema: {$ref: "#/components/schemas/Named"}}}
        default: {$ref: "#/components/responses/Refusal"}
    get:
      operationId: listRoles
      tags: [Policies]
      summary: List the roles
      responses:
        "200":
          description: Done
          content:
            application/json:
              schema:
                type: object
                additionalProperties: false
                required: [roles]
                properties: {roles: {type: array, items: {$ref: "#/components/schemas/Named"}}}
        default: {$ref: "#/components/responses/Refusal"}
  /roles/{name}:
    parameters: [{$ref: "#/components/parameters/name"}]
    delete:
      operationId: removeRole
      tags: [Policies]
      summary: Remove a role that is not in use
      responses:
        "200":
          description: Done
          content: {application/json: {schema: {$ref: "#/components/schemas/Changed"}}}
        default: {$ref: "#/components/responses/Refusal"}
  /groups:
    post:
      operationId: addGroup
      tags: [Policies]
      summary: Add a group
      requestBody:
        required: true
        content: {application/json: {schema: {$ref: "#/components/schemas/Named"}}}
      responses:
        "201":
          description: Created
          content: {application/json: {schema: {$ref: "#/components/schemas/Named"}}}
        default: {$ref: "#/components/responses/Refusal"}
    get:
      operationId: listGroups
      tags: [Policies]
      summary: List the groups
      responses:
        "200":
          description: Done
          content:
            application/json:
              schema:
                type: object
                additionalProperties: false
                required: [groups]
                properties: {groups: {type: array, items: {$ref: "#/components/schemas/Named"}}}
        default: {$ref: "#/components/responses/Refusal"}
  /groups/{name}:
    parameters: [{$ref: "#/components/parameters/name"}]
    delete:
      operationId: removeGroup
      tags: [Policies]
      summary: Remove a group that is not in use
      responses:
        "200":
          description: Done
          content: {application/json: {schema: {$ref: "#/components/schemas/Changed"}}}
        default: {$ref: "#/components/responses/Refusal"}
  /roles/{name}/clients/{member}:
    parameters: [{$ref: "#/components/parameters/name"}, {$ref: "#/components/parameters/member"}]
    put:
      operationId: addClientToRole
      tags: [Policies]
      summary: Add a client to a role
      responses:
        "200":
          description: Done
          content: {application/json: {schema: {$ref: "#/components/schemas/Changed"}}}
        default: {$ref: "#/components/responses/Refusal"}
    delete:
      operationId: removeClientFromRole
      tags: [Policies]
      summary: Remove a client from a role
      responses:
        "200":
          description: Done
          content: {application/json: {schema: {$ref: "#/components/schemas/Changed"}}}
        default: {$ref: "#/components/responses/Refusal"}
  /groups/{name}/clients/{member}:
    parameters: [{$ref: "#/components/parameters/name"}, {$ref: "#/components/parameters/member"}]
    put:
      operationId: addClientToGroup
      tags: [Policies]
      summary: Add a client to a group
      responses:
        "200":
          description: Done
          content: {application/json: {schema: {$ref: "#/components/schemas/Changed"}}}
        default: {$ref: "#/components/responses/Refusal"}
    delete:
      operationId: removeClientFromGroup
      tags: [Policies]
      summary: Remove a client from a group
      responses:
        "200":
          description: Done
          content: {application/json: {schema: {$ref: "#/components/schemas/Changed"}}}
        default: {$ref: "#/components/responses/Refusal"}
  /groups/{name}/roles/{member}:
    parameters: [{$ref: "#/components/parameters/name"}, {$ref: "#/components/parameters/member"}]
    put:
      operationId: addRoleToGroup
      tags: [Policies]
      summary: Add a role to a group
      responses:
        "200":
          description: Done
          content: {application/json: {schema: {$ref: "#/components/schemas/Changed"}}}
        default: {$ref: "#/components/responses/Refusal"}
    delete:
      operationId: removeRoleFromGroup
      tags: [Policies]
      summary: Remove a role from a group
      responses:
        "200":
          description: Done
          content: {application/json: {schema: {$ref: "#/components/schemas/Changed"}}}
        default: {$ref: "#/components/responses/Refusal"}
  /clients/{name}/memberships:
    parameters: [{$ref: "#/components/parameters/name"}]
    get:
      operationId: getClientMemberships
      tags: [Policies]
      summary: Show a client's memberships
      responses:
        "200":
          description: Done
          content: {application/json: {schema: {$ref: "#/components/schemas/Memberships"}}}
        default: {$ref: "#/components/responses/Refusal"}
  /roles/{name}/memberships:
    parameters: [{$ref: "#/components/parameters/name"}]
    get:
      operationId: getRoleMemberships
      tags: [Policies]
      summary: Show a role's memberships
      responses:
        "200":
          description: Done
          content: {application/json: {schema: {$ref: "#/components/schemas/Memberships"}}}
        default: {$ref: "#/components/responses/Refusal"}
  /groups/{name}/memberships:
    parameters: [{$ref: "#/components/parameters/name"}]
    get:
      operationId: getGroupMemberships
      tags: [Policies]
      summary: Show a group's memberships
      responses:
        "200":
          description: Done
          content: {application/json: {schema: {$ref: "#/components/schemas/Memberships"}}}
        default: {$ref: "#/components/responses/Refusal"}
  /protections:
    put:
      operationId: setProtection
      tags: [Topics]
      summary: "Set a filter's level, or see who would lose access"
      requestBody:
        required: true
        content:
          application/json:
            schema:
              type: object
              additionalProperties: false
              required: [filter, level]
              properties:
                filter: {$ref: "#/components/schemas/Filter"}
                level: {$ref: "#/components/schemas/Level"}
                unsigned: {type: boolean}
                dry_run: {type: boolean}
      responses:
        "200":
          description: Done
          content:
            application/json:
              schema:
                oneOf:
                  - {$ref: "#/components/schemas/ProtectionChange"}
                  - {$ref: "#/components/schemas/ProtectionDryRun"}
        default: {$ref: "#/components/responses/Refusal"}
    get:
      operationId: listProtections
      tags: [Topics]
      summary: List the protections
      responses:
        "200":
          description: Done
          content:
            application/json:
              schema:
                type: object
                additionalProperties: false
                required: [protections]
                properties: {protections: {type: array, items: {$ref: "#/components/schemas/Protection"}}}
        default: {$ref: "#/components/responses/Refusal"}
  /retention:
    put:
      operationId: setRetention
      tags: [Topics]
      summary: Say whether retained messages outlive their token
      requestBody:
        required: true
        content: {application/json: {schema: {$ref: "#/components/schemas/Retention"}}}
      responses:
        "200":
          description: Done
          content:
            application/json:
              schema:
                type: object
                additionalProperties: false
                required: [filter, outlives_token, still_kept_by]
                properties:
                  filter: {$ref: "#/components/schemas/Filter"}
                  outlives_token: {type: boolean}
                  still_kept_by: {type: array, items: {$ref: "#/components/schemas/Retention"}}
        default: {$ref: "#/components/responses/Refusal"}
    get:
      operationId: listRetention
      tags: [Topics]
      summary: List the retention settings
      responses:
        "200":
          description: Done
          content:
            application/json:
              schema:
                type: object
                additionalProperties: false
                required: [retention]
                properties: {retention: {type: array, items: {$ref: "#/components/schemas/Retention"}}}
        default: {$ref: "#/components/responses/Refusal"}
  /retention/remove:
    post:
      operationId: removeRetention
      tags: [Topics]
      summary: Remove a filter's retention setting
      requestBody:
        required: true
        content:
          application/json:
            schema:
              type: object
              additionalProperties: false
              required: [filter]
              properties: {filter: {$ref: "#/components/schemas/Filter"}}
      responses:
        "200":
          description: Done
          content:
            application/json:
              schema:
                type: object
                additionalProperties: false
                required: [filter, still_set_by]
                properties:
                  filter: {$ref: "#/components/schemas/Filter"}
                  still_set_by: {type: array, items: {$ref: "#/components/schemas/Retention"}}
        default: {$ref: "#/components/responses/Refusal"}
  /owners:
    post:
      operationId: addOwner
      tags: [People]
      summary: Add a resource owner
      requestBody:
        required: true
        content: {application/json: {schema: {$ref: "#/components/schemas/Owner"}}}
      responses:
        "201":
          description: Created
          content:
            application/json:
              schema:
                type: object
                additionalProperties: false
                required: [name, subtrees, token]
                properties:
                  name: {$ref: "#/components/schemas/Name"}
                  subtrees: {type: array, items: {$ref: "#/components/schemas/Filter"}}
                  token: {$ref: "#/components/schemas/Secret"}
        default: {$ref: "#/components/responses/Refusal"}
    get:
      operationId: listOwners
      tags: [People]
      summary: List the resource owners
      responses:
        "200":
          description: Done
          content:
            application/json:
              schema:
                type: object
                additionalProperties: false
                required: [owners]
                properties: {owners: {type: array, items: {$ref: "#/components/schemas/Owner"}}}
        default: {$ref: "#/components/responses/Refusal"}
  /owners/{name}:
    parameters: [{$ref: "#/components/parameters/name"}]
    delete:
      operationId: removeOwner
      tags: [People]
      summary: Remove a resource owner
      responses:
        "200": {description: Done, content: {application/json: {schema: {$ref: "#/components/schemas/Named"}}}}
        default: {$ref: "#/components/responses/Refusal"}
  /users:
    post:
      operationId: addUser
      tags: [People]
      summary: "Add a console account, for an administrator or for an owner"
      requestBody:
        required: true
        content:
          application/json:
            schema:
              type: object
              additionalProperties: false
              required: [name]
              properties:
                name: {$ref: "#/components/schemas/Name"}
                administrator: {type: boolean}
                owner: {$ref: "#/components/schemas/Name"}
      responses:
        "201":
          description: Created
          content:
            application/json:
              schema:
                type: object
                additionalProperties: false
                required: [name, administrator, owner, password]
                properties:
                  name: {$ref: "#/components/schemas/Name"}
                  administrator: {type: boolean}
                  owner: {type: [string, "null"]}
                  password: {$ref: "#/components/schemas/Secret"}
        default: {$ref: "#/components/responses/Refusal"}
    get:
      operationId: listUsers
      tags: [People]
      summary: List the console accounts
      responses:
        "200":
          description: Done
          content:
            application/json:
              schema:
                type: object
                additionalProperties: false
                required: [users]
                properties:
                  users:
                    type: array
                    items:
                      type: object
                      additionalProperties: false
                      required: [name, administrator, owner]
                      properties:
                        name: {$ref: "#/components/schemas/Name"}
                        administrator: {type: boolean}
                        owner: {type: [string, "null"]}
        default: {$ref: "#/components/responses/Refusal"}
  /users/{name}:
    parameters: [{$ref: "#/components/parameters/name"}]
    delete:
      operationId: removeUser
      tags: [People]
      summary: Remove a console account and end its sessions
      responses:
        "200": {description: Done, content: {application/json: {schema: {$ref: "#/components/schemas/Named"}}}}
        default: {$ref: "#/components/responses/Refusal"}
  /audit:
    get:
      operationId: listChanges
      tags: [Server]
      summary: "List recorded changes, the newest first"
      parameters:
        - {name: actor, in: query, schema: {type: string}}
        - {name: event, in: query, schema: {type: string}}
        - {name: subject, in: query, schema: {type: string}}
        - {name: text, in: query, schema: {type: string}}
        - {name: before, in: query, schema: {type: integer}}
        - {name: limit, in: query, schema: {type: integer, minimum: 1, maximum: 1000, default: 100}}
      responses:
        "200":
          description: Done
          content:
            application/json:
              schema:
                type: object
                additionalProperties: false
                required: [events]
                properties:
                  events: {type: array, items: {$ref: "#/components/schemas/AuditEvent"}}
                  next_before: {type: integer}
        default: {$ref: "#/components/responses/Refusal"}
  /openapi.yaml:
    get:
      operationId: getDescription
      tags: [Server]
      summary: Fetch this description
      responses:
        "200": {description: Done, content: {application/yaml: {}}}
        default: {$ref: "#/components/responses/Refusal"}
components:
  securitySchemes:
    adminToken: {type: http, scheme: bearer}
    ownerToken: {type: http, scheme: bearer, description: Only within the owner's subtrees.}
  parameters:
    name: {name: name, in: path, required: true, schema: {$ref: "#/components/schemas/Name"}}
    audience: {name: audience, in: path, required: true, schema: {$ref: "#/components/schemas/Name"}}
    member: {name: member, in: path, required: true, schema: {$ref: "#/components/schemas/Name"}}
    attribute: {name: attribute, in: path, required: true, schema: {$ref: "#/components/schemas/Name"}}
    id: {name: id, in: path, required: true, schema: {type: integer}}
  responses:
    Refusal:
      description: "400 bad request, 401 wrong token, 403 not for an owner, 404 unknown name, 409 conflict, 429 too many failures, 500, 503 full disk."
      content: {application/json: {schema: {$ref: "#/components/schemas/Error"}}}
  schemas:
    Name: {type: string, minLength: 1, maxLength: 64}
    Filter: {type: string, description: "An MQTT topic filter of up to 1,024 bytes."}
    Secret: {type: string, description: Shown only once.}
    PublicKey: {type: string, pattern: "^[A-Za-z0-9_-]{43}$", description: "32 bytes in base64url."}
    Level: {type: string, enum: [plain, sealed, e2e]}
    Action: {type: string, enum: [pub, sub]}
    OlderGrantsExpireAt:
      type: [string, "null"]
      format: date-time
      description: When the last token or grant from before the change ends; null if none is live.
    Error:
      type: object
      additionalProperties: false
      required: [error, error_description]
      properties: {error: {type: string}, error_description: {type: string}}
    Changed:
      type: object
      additionalProperties: false
      required: [older_grants_expire_at]
      properties: {older_grants_expire_at: {$ref: "#/components/schemas/OlderGrantsExpireAt"}}
    Named:
      type: object
      additionalProperties: false
      required: [name]
      properties: {name: {$ref: "#/components/schemas/Name"}}
    Broker:
      type: object
      additionalProperties: false
      required: [audience, tee]
      properties:
        audience: {$ref: "#/components/schemas/Name"}
        tee:
          type: [object, "null"]
          additionalProperties: false
          required: [public_key, back_end]
          properties:
            public_key: {$ref: "#/components/schemas/PublicKey"}
            back_end: {type: string, enum: [simulator, optee-development, optee]}
        stream_key: {$ref: "#/components/schemas/PublicKey"}
        device:
          type: object
          description: The pinned device, and the highest versions that it has endorsed.
          additionalProperties: false
          required: [public_key, relay_version, stream_version]
          properties:
            public_key: {$ref: "#/components/schemas/PublicKey"}
            relay_version: {type: integer}
            stream_version: {type: integer}
        reported:
          type: object
          description: The broker's latest endorsement, which its host may have made up.
          additionalProperties: false
          required: [device_key, relay_key, back_end, other_device]
          properties:
            other_device: {type: boolean, description: It is by another TEE than the pinned or enrolled one}
            device_key: {$ref: "#/components/schemas/PublicKey"}
            relay_key: {$ref: "#/components/schemas/PublicKey"}
            back_end: {type: string, enum: [simulator, optee-development, optee]}
        tls_key: {type: object, description: A JWK.}
    Client:
      type: object
      additionalProperties: false
      required: [name, revoked, publish, subscribe]
      properties:
        name: {$ref: "#/components/schemas/Name"}
        revoked: {type: boolean, description: True for a retired client too}
        retired: {type: boolean, description: Present only if true}
        publish: {type: array, items: {$ref: "#/components/schemas/Filter"}}
        subscribe: {type: array, items: {$ref: "#/components/schemas/Filter"}}
    Enrolment:
      type: object
      additionalProperties: false
      required: [id, name, roles, expires_at]
      properties:
        id: {type: integer}
        name: {type: [string, "null"]}
        roles: {type: array, items: {$ref: "#/components/schemas/Name"}}
        expires_at: {type: string, format: date-time}
    Protection:
      type: object
      additionalProperties: false
      required: [filter, level]
      properties:
        filter: {$ref: "#/components/schemas/Filter"}
        level: {$ref: "#/components/schemas/Level"}
        unsigned: {type: boolean}
    ProtectionChange:
      type: object
      additionalProperties: false
      required: [filter, level, older_grants_expire_at, still_protected_by]
      properties:
        filter: {$ref: "#/components/schemas/Filter"}
        level: {$ref: "#/components/schemas/Level"}
        unsigned: {type: boolean}
        older_grants_expire_at: {$ref: "#/components/schemas/OlderGrantsExpireAt"}
        still_protected_by: {type: array, items: {$ref: "#/components/schemas/Protection"}}
    ProtectionDryRun:
      type: object
      additionalProperties: false
      required: [filter, level, dry_run, would_lose_access]
      properties:
        filter: {$ref: "#/components/schemas/Filter"}
        level: {$ref: "#/components/schemas/Level"}
        unsigned: {type: boolean}
        dry_run: {const: true}
        would_lose_access:
          type: array
          items:
            type: object
            additionalProperties: false
            required: [name, reason]
            properties:
              name: {$ref: "#/components/schemas/Name"}
              reason: {type: string, enum: [no_grant, no_relay, no_token_yet]}
    Retention:
      type: object
      additionalProperties: false
      required: [filter, outlives_token]
      properties: {filter: {$ref: "#/components/schemas/Filter"}, outlives_token: {type: boolean}}
    NewRule:
      type: object
      additionalProperties: false
      required: [effect, action, filter]
      properties:
        effect: {type: string, enum: [allow, deny]}
        action: {$ref: "#/components/schemas/Action"}
        filter: {$ref: "#/components/schemas/Filter"}
        expires_at: {type: [string, "null"], format: date-time}
        max_qos: {type: integer, minimum: 0, maximum: 2}
        retain: {type: boolean}
        share_groups: {type: array, items: {type: string}, maxItems: 32}
    ChangedRule:
      type: object
      additionalProperties: false
      required: [id, effect, action, filter, expires_at, older_grants_expire_at]
      properties:
        id: {type: integer}
        effect: {type: string, enum: [allow, deny]}
        action: {$ref: "#/components/schemas/Action"}
        filter: {$ref: "#/components/schemas/Filter"}
        expires_at: {type: [string, "null"], format: date-time}
        added_by: {$ref: "#/components/schemas/Name"}
        max_qos: {type: integer, minimum: 0, maximum: 2}
        retain: {type: boolean}
        share_groups: {type: array, items: {type: string}, maxItems: 32}
        older_grants_expire_at: {$ref: "#/components/schemas/OlderGrantsExpireAt"}
    Rules:
      type: object
      additionalProperties: false
      required: [rules]
      properties:
        rules:
          type: array
          items:
            type: object
            additionalProperties: false
            required: [id, effect, action, filter, expires_at, expired]
            properties:
              id: {type: integer}
              effect: {type: string, enum: [allow, deny]}
              action: {$ref: "#/components/schemas/Action"}
              filter: {$ref: "#/components/schemas/Filter"}
              expires_at: {type: [string, "null"], format: date-time}
              added_by: {$ref: "#/components/schemas/Name"}
              max_qos: {type: integer, minimum: 0, maximum: 2}
              retain: {type: boolean}
              share_groups: {type: array, items: {type: string}, maxItems: 32}
              expired: {type: boolean}
    AppliedRule:
      type: object
      additionalProperties: false
      required: [id, effect, action, filter, expires_at, filled_filter, role, group, since]
      properties:
        id: {type: integer}
        effect: {type: string, enum: [allow, deny]}
        action: {$ref: "#/components/schemas/Action"}
        filter: {$ref: "#/components/schemas/Filter"}
        expires_at: {type: [string, "null"], format: date-time}
        added_by: {$ref: "#/components/schemas/Name"}
        max_qos: {type: integer, minimum: 0, maximum: 2}
        retain: {type: boolean}
        share_groups: {type: array, items: {type: string}, maxItems: 32}
        filled_filter: {$ref: "#/components/schemas/Filter"}
        role: {type: [string, "null"]}
        group: {type: [string, "null"]}
        since: {type: [string, "null"], format: date-time}
        refused_by: {type: array, items: {type: string, enum: [max_qos, retain, share_groups]}}
    Subject:
      type: object
      additionalProperties: false
      required: [kind, name]
      properties:
        kind: {type: string, enum: [client, role, group]}
        name: {$ref: "#/components/schemas/Name"}
    Memberships:
      type: object
      additionalProperties: false
      required: [members, member_of]
      properties:
        members: {type: array, items: {$ref: "#/components/schemas/Subject"}}
        member_of: {type: array, items: {$ref: "#/components/schemas/Subject"}}
    Owner:
      type: object
      additionalProperties: false
      required: [name, subtrees]
      properties:
        name: {$ref: "#/components/schemas/Name"}
        subtrees: {type: array, items: {$ref: "#/components/schemas/Filter"}, minItems: 1, maxItems: 100}
    Query:
      type: object
      additionalProperties: false
      required: [name, manifest_hash, output_topic, deployed_at, roles, clients_in_roles, broker]
      properties:
        name: {$ref: "#/components/schemas/Name"}
        manifest_hash: {type: string}
        output_topic: {type: string}
        deployed_at: {type: string, format: date-time}
        roles: {type: array, items: {$ref: "#/components/schemas/Name"}}
        clients_in_roles: {type: integer}
        wait_ms: {type: integer}
        partitioned: {type: boolean}
        min_sources: {type: integer}
        silence_ms: {type: integer}
        membership:
          type: object
          additionalProperties: false
          required: [version, from, sources]
          properties:
            version: {type: integer}
            from: {type: string, format: date-time}
            sources: {type: integer}
        broker:
          type: [object, "null"]
          additionalProperties: false
          required: [state, membership, cause]
          properties:
            state: {type: string, enum: [starting, running, finished, failed]}
            membership: {type: integer}
            cause: {type: [string, "null"]}
        sql: {type: string, description: Only where one query is asked for.}
    AuditEvent:
      type: object
      additionalProperties: false
      required: [id, time, actor, event, subject, detail]
      properties:
        id: {type: integer}
        time: {type: string, format: date-time}
        actor: {type: string}
        event: {type: string}
        subject: {type: string}
        detail: {type: string}
