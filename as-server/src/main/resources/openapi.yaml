# Generated from the controllers and records by OpenApiTest. Do not edit.
openapi: 3.1.0
info:
  description: A body has at most 128 KiB. A member that is not named here is refused.
  title: Propolis admin API
  version: "1"
servers:
- url: /admin/v1
security:
- adminToken: []
paths:
  /audit:
    get:
      operationId: listChanges
      parameters:
      - in: query
        name: actor
        required: false
        schema:
          type: string
      - in: query
        name: event
        required: false
        schema:
          type: string
      - in: query
        name: subject
        required: false
        schema:
          type: string
      - in: query
        name: client
        required: false
        schema:
          type: string
      - in: query
        name: text
        required: false
        schema:
          type: string
      - in: query
        name: before
        required: false
        schema:
          type: integer
      - in: query
        name: limit
        required: false
        schema:
          type: integer
          default: 100
          maximum: 1000
          minimum: 1
      responses:
        "200":
          content:
            application/json:
              schema:
                $ref: "#/components/schemas/AuditEventPage"
          description: OK
        default:
          $ref: "#/components/responses/Refusal"
      summary: "List recorded changes, the newest first"
      tags:
      - Server
  /brokers:
    get:
      operationId: listBrokers
      responses:
        "200":
          content:
            application/json:
              schema:
                $ref: "#/components/schemas/BrokerList"
          description: OK
        default:
          $ref: "#/components/responses/Refusal"
      summary: List the brokers
      tags:
      - Brokers
    post:
      operationId: addBroker
      requestBody:
        content:
          application/json:
            schema:
              $ref: "#/components/schemas/NewBroker"
        required: true
      responses:
        "201":
          content:
            application/json:
              schema:
                $ref: "#/components/schemas/AddedBroker"
          description: Created
        default:
          $ref: "#/components/responses/Refusal"
      summary: Register a broker
      tags:
      - Brokers
  /brokers/{audience}:
    delete:
      operationId: removeBroker
      parameters:
      - in: path
        name: audience
        required: true
        schema:
          type: string
          maxLength: 64
          minLength: 1
      responses:
        "200":
          content:
            application/json:
              schema:
                $ref: "#/components/schemas/Changed"
          description: OK
        default:
          $ref: "#/components/responses/Refusal"
      summary: Remove a broker that has no query
      tags:
      - Brokers
    get:
      operationId: getBroker
      parameters:
      - in: path
        name: audience
        required: true
        schema:
          type: string
          maxLength: 64
          minLength: 1
      responses:
        "200":
          content:
            application/json:
              schema:
                $ref: "#/components/schemas/BrokerKeys"
          description: OK
        default:
          $ref: "#/components/responses/Refusal"
      summary: Show a broker
      tags:
      - Brokers
  /brokers/{audience}/address:
    put:
      operationId: setAddress
      parameters:
      - in: path
        name: audience
        required: true
        schema:
          type: string
          maxLength: 64
          minLength: 1
      requestBody:
        content:
          application/json:
            schema:
              $ref: "#/components/schemas/BrokerAddress"
        required: true
      responses:
        "200":
          content:
            application/json:
              schema:
                $ref: "#/components/schemas/BrokerAddress"
          description: OK
        default:
          $ref: "#/components/responses/Refusal"
      summary: "Say how clients reach a broker, for the files that the console gives"
      tags:
      - Brokers
  /brokers/{audience}/ca:
    put:
      operationId: setBrokerCa
      parameters:
      - in: path
        name: audience
        required: true
        schema:
          type: string
          maxLength: 64
          minLength: 1
      requestBody:
        content:
          application/json:
            schema:
              $ref: "#/components/schemas/TrustedCas"
        required: true
      responses:
        "200":
          content:
            application/json:
              schema:
                $ref: "#/components/schemas/TrustedCas"
          description: OK
        default:
          $ref: "#/components/responses/Refusal"
      summary: Set the CAs that the console's client files trust for a broker
      tags:
      - Brokers
  /brokers/{audience}/queries:
    get:
      operationId: listQueries
      parameters:
      - in: path
        name: audience
        required: true
        schema:
          type: string
          maxLength: 64
          minLength: 1
      responses:
        "200":
          content:
            application/json:
              schema:
                $ref: "#/components/schemas/QueryList"
          description: OK
        default:
          $ref: "#/components/responses/Refusal"
      summary: List a broker's queries
      tags:
      - Queries
    post:
      operationId: deployQuery
      parameters:
      - in: path
        name: audience
        required: true
        schema:
          type: string
          maxLength: 64
          minLength: 1
      requestBody:
        content:
          application/json:
            schema:
              $ref: "#/components/schemas/NewQuery"
        required: true
      responses:
        "201":
          content:
            application/json:
              schema:
                $ref: "#/components/schemas/QueryStatus"
          description: Created
        default:
          $ref: "#/components/responses/Refusal"
      summary: Deploy a query
      tags:
      - Queries
  /brokers/{audience}/queries/{name}:
    delete:
      operationId: withdrawQuery
      parameters:
      - in: path
        name: audience
        required: true
        schema:
          type: string
          maxLength: 64
          minLength: 1
      - in: path
        name: name
        required: true
        schema:
          type: string
          maxLength: 64
          minLength: 1
      responses:
        "200":
          content:
            application/json:
              schema:
                $ref: "#/components/schemas/Changed"
          description: OK
        default:
          $ref: "#/components/responses/Refusal"
      summary: Withdraw a query
      tags:
      - Queries
    get:
      operationId: getQuery
      parameters:
      - in: path
        name: audience
        required: true
        schema:
          type: string
          maxLength: 64
          minLength: 1
      - in: path
        name: name
        required: true
        schema:
          type: string
          maxLength: 64
          minLength: 1
      responses:
        "200":
          content:
            application/json:
              schema:
                $ref: "#/components/schemas/QueryStatus"
          description: OK
        default:
          $ref: "#/components/responses/Refusal"
      summary: Show a query with its SQL
      tags:
      - Queries
  /brokers/{audience}/queries/{name}/table:
    put:
      operationId: replaceTable
      parameters:
      - in: path
        name: audience
        required: true
        schema:
          type: string
          maxLength: 64
          minLength: 1
      - in: path
        name: name
        required: true
        schema:
          type: string
          maxLength: 64
          minLength: 1
      requestBody:
        content:
          application/json:
            schema:
              $ref: "#/components/schemas/Table"
        required: true
      responses:
        "200":
          content:
            application/json:
              schema:
                $ref: "#/components/schemas/QueryStatus"
          description: OK
        default:
          $ref: "#/components/responses/Refusal"
      summary: Replace the rows of a query's lookup table. Its open windows go on
      tags:
      - Queries
  /brokers/{audience}/stream-key:
    put:
      operationId: enrolStreamKey
      parameters:
      - in: path
        name: audience
        required: true
        schema:
          type: string
          maxLength: 64
          minLength: 1
      requestBody:
        content:
          application/json:
            schema:
              $ref: "#/components/schemas/NewStreamKey"
        required: true
      responses:
        "200":
          content:
            application/json:
              schema:
                $ref: "#/components/schemas/BrokerKeys"
          description: OK
        default:
          $ref: "#/components/responses/Refusal"
      summary: Enrol the stream TA's Ed25519 key
      tags:
      - Brokers
  /brokers/{audience}/tee:
    put:
      operationId: enrolRelay
      parameters:
      - in: path
        name: audience
        required: true
        schema:
          type: string
          maxLength: 64
          minLength: 1
      requestBody:
        content:
          application/json:
            schema:
              $ref: "#/components/schemas/NewRelay"
        required: true
      responses:
        "200":
          content:
            application/json:
              schema:
                $ref: "#/components/schemas/BrokerKeys"
          description: OK
        default:
          $ref: "#/components/responses/Refusal"
      summary: Enrol the relay's X25519 key
      tags:
      - Brokers
  /brokers/{audience}/tls-key:
    put:
      operationId: setTlsKey
      parameters:
      - in: path
        name: audience
        required: true
        schema:
          type: string
          maxLength: 64
          minLength: 1
      requestBody:
        content:
          application/json:
            schema:
              $ref: "#/components/schemas/NewTlsKey"
        required: true
      responses:
        "200":
          content:
            application/json:
              schema:
                $ref: "#/components/schemas/BrokerKeys"
          description: OK
        default:
          $ref: "#/components/responses/Refusal"
      summary: Register the key of the broker's TLS certificate
      tags:
      - Brokers
  /clients:
    get:
      operationId: listClients
      parameters:
      - in: query
        name: after
        required: false
        schema:
          type: string
      - in: query
        name: limit
        required: false
        schema:
          type: integer
          default: 1000
          maximum: 1000
          minimum: 1
      responses:
        "200":
          content:
            application/json:
              schema:
                $ref: "#/components/schemas/ClientPage"
          description: OK
        default:
          $ref: "#/components/responses/Refusal"
      summary: List clients by name
      tags:
      - Clients
    post:
      operationId: addClient
      requestBody:
        content:
          application/json:
            schema:
              $ref: "#/components/schemas/NewClient"
        required: true
      responses:
        "201":
          content:
            application/json:
              schema:
                $ref: "#/components/schemas/AddedClient"
          description: Created
        default:
          $ref: "#/components/responses/Refusal"
      summary: Register a client
      tags:
      - Clients
  /clients/import:
    post:
      operationId: importClients
      requestBody:
        content:
          application/json:
            schema:
              $ref: "#/components/schemas/ClientImport"
        required: true
      responses:
        "201":
          content:
            application/json:
              schema:
                $ref: "#/components/schemas/ImportedClients"
          description: Created
        default:
          $ref: "#/components/responses/Refusal"
      summary: "Register many clients in one transaction, with their roles, groups,\
        \ attributes and rules"
      tags:
      - Clients
  /clients/{name}:
    get:
      operationId: getClient
      parameters:
      - in: path
        name: name
        required: true
        schema:
          type: string
          maxLength: 64
          minLength: 1
      responses:
        "200":
          content:
            application/json:
              schema:
                $ref: "#/components/schemas/ClientDetails"
          description: OK
        default:
          $ref: "#/components/responses/Refusal"
      summary: "Show a client's state, memberships, attributes and rules"
      tags:
      - Clients
  /clients/{name}/attributes:
    get:
      operationId: listAttributes
      parameters:
      - in: path
        name: name
        required: true
        schema:
          type: string
          maxLength: 64
          minLength: 1
      responses:
        "200":
          content:
            application/json:
              schema:
                $ref: "#/components/schemas/AttributeList"
          description: OK
        default:
          $ref: "#/components/responses/Refusal"
      summary: List a client's attributes
      tags:
      - Clients
  /clients/{name}/attributes/{attribute}:
    delete:
      operationId: removeAttribute
      parameters:
      - in: path
        name: name
        required: true
        schema:
          type: string
          maxLength: 64
          minLength: 1
      - in: path
        name: attribute
        required: true
        schema:
          type: string
          maxLength: 64
          minLength: 1
      responses:
        "200":
          content:
            application/json:
              schema:
                $ref: "#/components/schemas/Changed"
          description: OK
        default:
          $ref: "#/components/responses/Refusal"
      summary: Remove an attribute
      tags:
      - Clients
    put:
      operationId: setAttribute
      parameters:
      - in: path
        name: name
        required: true
        schema:
          type: string
          maxLength: 64
          minLength: 1
      - in: path
        name: attribute
        required: true
        schema:
          type: string
          maxLength: 64
          minLength: 1
      requestBody:
        content:
          application/json:
            schema:
              $ref: "#/components/schemas/AttributeValue"
        required: true
      responses:
        "200":
          content:
            application/json:
              schema:
                $ref: "#/components/schemas/Changed"
          description: OK
        default:
          $ref: "#/components/responses/Refusal"
      summary: Set an attribute
      tags:
      - Clients
  /clients/{name}/explain:
    post:
      operationId: explain
      parameters:
      - in: path
        name: name
        required: true
        schema:
          type: string
          maxLength: 64
          minLength: 1
      requestBody:
        content:
          application/json:
            schema:
              $ref: "#/components/schemas/Question"
        required: true
      responses:
        "200":
          content:
            application/json:
              schema:
                $ref: "#/components/schemas/Decision"
          description: OK
        default:
          $ref: "#/components/responses/Refusal"
      summary: Explain a decision
      tags:
      - Policies
  /clients/{name}/memberships:
    get:
      operationId: getClientMemberships
      parameters:
      - in: path
        name: name
        required: true
        schema:
          type: string
          maxLength: 64
          minLength: 1
      responses:
        "200":
          content:
            application/json:
              schema:
                $ref: "#/components/schemas/Memberships"
          description: OK
        default:
          $ref: "#/components/responses/Refusal"
      summary: Show a client's memberships
      tags:
      - Policies
  /clients/{name}/replace:
    post:
      operationId: replaceClient
      parameters:
      - in: path
        name: name
        required: true
        schema:
          type: string
          maxLength: 64
          minLength: 1
      responses:
        "200":
          content:
            application/json:
              schema:
                $ref: "#/components/schemas/NewSecret"
          description: OK
        default:
          $ref: "#/components/responses/Refusal"
      summary: Put a new device in the place of a client's old one
      tags:
      - Clients
  /clients/{name}/resume:
    post:
      operationId: resumeClient
      parameters:
      - in: path
        name: name
        required: true
        schema:
          type: string
          maxLength: 64
          minLength: 1
      responses:
        "200":
          content:
            application/json:
              schema:
                $ref: "#/components/schemas/Done"
          description: OK
        default:
          $ref: "#/components/responses/Refusal"
      summary: Let a suspended client have tokens again
      tags:
      - Clients
  /clients/{name}/retire:
    post:
      operationId: retireClient
      parameters:
      - in: path
        name: name
        required: true
        schema:
          type: string
          maxLength: 64
          minLength: 1
      responses:
        "200":
          content:
            application/json:
              schema:
                $ref: "#/components/schemas/EndedClient"
          description: OK
        default:
          $ref: "#/components/responses/Refusal"
      summary: "End a client's access for good, and keep what it had sent"
      tags:
      - Clients
  /clients/{name}/revoke:
    post:
      operationId: revokeClient
      parameters:
      - in: path
        name: name
        required: true
        schema:
          type: string
          maxLength: 64
          minLength: 1
      responses:
        "200":
          content:
            application/json:
              schema:
                $ref: "#/components/schemas/EndedClient"
          description: OK
        default:
          $ref: "#/components/responses/Refusal"
      summary: Revoke a client for good
      tags:
      - Clients
  /clients/{name}/rules:
    get:
      operationId: listClientRules
      parameters:
      - in: path
        name: name
        required: true
        schema:
          type: string
          maxLength: 64
          minLength: 1
      responses:
        "200":
          content:
            application/json:
              schema:
                $ref: "#/components/schemas/RuleList"
          description: OK
        default:
          $ref: "#/components/responses/Refusal"
      security:
      - adminToken: []
      - ownerToken: []
      summary: List a client's own rules
      tags:
      - Policies
    post:
      operationId: addClientRule
      parameters:
      - in: path
        name: name
        required: true
        schema:
          type: string
          maxLength: 64
          minLength: 1
      requestBody:
        content:
          application/json:
            schema:
              $ref: "#/components/schemas/NewRule"
        required: true
      responses:
        "201":
          content:
            application/json:
              schema:
                $ref: "#/components/schemas/ChangedRule"
          description: Created
        default:
          $ref: "#/components/responses/Refusal"
      security:
      - adminToken: []
      - ownerToken: []
      summary: Add a rule to a client
      tags:
      - Policies
  /clients/{name}/rules/{id}:
    delete:
      operationId: removeClientRule
      parameters:
      - in: path
        name: name
        required: true
        schema:
          type: string
          maxLength: 64
          minLength: 1
      - in: path
        name: id
        required: true
        schema:
          type: integer
      responses:
        "200":
          content:
            application/json:
              schema:
                $ref: "#/components/schemas/ChangedRule"
          description: OK
        default:
          $ref: "#/components/responses/Refusal"
      security:
      - adminToken: []
      - ownerToken: []
      summary: Remove a rule from a client
      tags:
      - Policies
  /clients/{name}/secret:
    post:
      operationId: resetSecret
      parameters:
      - in: path
        name: name
        required: true
        schema:
          type: string
          maxLength: 64
          minLength: 1
      responses:
        "200":
          content:
            application/json:
              schema:
                $ref: "#/components/schemas/NewSecret"
          description: OK
        default:
          $ref: "#/components/responses/Refusal"
      summary: Reset a client's secret and end its tokens
      tags:
      - Clients
  /clients/{name}/suspend:
    post:
      operationId: suspendClient
      parameters:
      - in: path
        name: name
        required: true
        schema:
          type: string
          maxLength: 64
          minLength: 1
      responses:
        "200":
          content:
            application/json:
              schema:
                $ref: "#/components/schemas/EndedClient"
          description: OK
        default:
          $ref: "#/components/responses/Refusal"
      summary: Cut a client off until it is resumed
      tags:
      - Clients
  /connections:
    get:
      operationId: listConnections
      parameters:
      - in: query
        name: client
        required: false
        schema:
          type: string
      - in: query
        name: broker
        required: false
        schema:
          type: string
      - in: query
        name: after
        required: false
        schema:
          type: string
      - in: query
        name: limit
        required: false
        schema:
          type: integer
          default: 100
          maximum: 1000
          minimum: 1
      responses:
        "200":
          content:
            application/json:
              schema:
                $ref: "#/components/schemas/ConnectionPage"
          description: OK
        default:
          $ref: "#/components/responses/Refusal"
      summary: "List who is connected, by the brokers' word"
      tags:
      - Activity
  /enrolments:
    get:
      operationId: listEnrolments
      responses:
        "200":
          content:
            application/json:
              schema:
                $ref: "#/components/schemas/EnrolmentList"
          description: OK
        default:
          $ref: "#/components/responses/Refusal"
      summary: List the live codes
      tags:
      - Clients
    post:
      operationId: issueEnrolment
      requestBody:
        content:
          application/json:
            schema:
              $ref: "#/components/schemas/NewEnrolment"
      responses:
        "201":
          content:
            application/json:
              schema:
                $ref: "#/components/schemas/IssuedEnrolment"
          description: Created
        default:
          $ref: "#/components/responses/Refusal"
      summary: Issue a one-time enrolment code
      tags:
      - Clients
  /enrolments/{id}:
    delete:
      operationId: withdrawEnrolment
      parameters:
      - in: path
        name: id
        required: true
        schema:
          type: integer
      responses:
        "200":
          content:
            application/json:
              schema:
                $ref: "#/components/schemas/Done"
          description: OK
        default:
          $ref: "#/components/responses/Refusal"
      summary: Withdraw a code
      tags:
      - Clients
  /expiries:
    get:
      operationId: listExpiries
      parameters:
      - in: query
        name: client
        required: false
        schema:
          type: string
      - in: query
        name: broker
        required: false
        schema:
          type: string
      - in: query
        name: kind
        required: false
        schema:
          type: string
      - in: query
        name: after
        required: false
        schema:
          type: string
      - in: query
        name: limit
        required: false
        schema:
          type: integer
          default: 100
          maximum: 1000
          minimum: 1
      responses:
        "200":
          content:
            application/json:
              schema:
                $ref: "#/components/schemas/ExpiryPage"
          description: OK
        default:
          $ref: "#/components/responses/Refusal"
      summary: "List the certificates, secrets and rules that expire, the soonest\
        \ first"
      tags:
      - Activity
  /groups:
    get:
      operationId: listGroups
      responses:
        "200":
          content:
            application/json:
              schema:
                $ref: "#/components/schemas/GroupList"
          description: OK
        default:
          $ref: "#/components/responses/Refusal"
      summary: List the groups
      tags:
      - Policies
    post:
      operationId: addGroup
      requestBody:
        content:
          application/json:
            schema:
              $ref: "#/components/schemas/Named"
        required: true
      responses:
        "201":
          content:
            application/json:
              schema:
                $ref: "#/components/schemas/Named"
          description: Created
        default:
          $ref: "#/components/responses/Refusal"
      summary: Add a group
      tags:
      - Policies
  /groups/{name}:
    delete:
      operationId: removeGroup
      parameters:
      - in: path
        name: name
        required: true
        schema:
          type: string
          maxLength: 64
          minLength: 1
      responses:
        "200":
          content:
            application/json:
              schema:
                $ref: "#/components/schemas/Changed"
          description: OK
        default:
          $ref: "#/components/responses/Refusal"
      summary: Remove a group that is not in use
      tags:
      - Policies
  /groups/{name}/clients/{member}:
    delete:
      operationId: removeClientFromGroup
      parameters:
      - in: path
        name: name
        required: true
        schema:
          type: string
          maxLength: 64
          minLength: 1
      - in: path
        name: member
        required: true
        schema:
          type: string
          maxLength: 64
          minLength: 1
      responses:
        "200":
          content:
            application/json:
              schema:
                $ref: "#/components/schemas/Changed"
          description: OK
        default:
          $ref: "#/components/responses/Refusal"
      summary: Remove a client from a group
      tags:
      - Policies
    put:
      operationId: addClientToGroup
      parameters:
      - in: path
        name: name
        required: true
        schema:
          type: string
          maxLength: 64
          minLength: 1
      - in: path
        name: member
        required: true
        schema:
          type: string
          maxLength: 64
          minLength: 1
      responses:
        "200":
          content:
            application/json:
              schema:
                $ref: "#/components/schemas/Changed"
          description: OK
        default:
          $ref: "#/components/responses/Refusal"
      summary: Add a client to a group
      tags:
      - Policies
  /groups/{name}/memberships:
    get:
      operationId: getGroupMemberships
      parameters:
      - in: path
        name: name
        required: true
        schema:
          type: string
          maxLength: 64
          minLength: 1
      responses:
        "200":
          content:
            application/json:
              schema:
                $ref: "#/components/schemas/Memberships"
          description: OK
        default:
          $ref: "#/components/responses/Refusal"
      summary: Show a group's memberships
      tags:
      - Policies
  /groups/{name}/roles/{member}:
    delete:
      operationId: removeRoleFromGroup
      parameters:
      - in: path
        name: name
        required: true
        schema:
          type: string
          maxLength: 64
          minLength: 1
      - in: path
        name: member
        required: true
        schema:
          type: string
          maxLength: 64
          minLength: 1
      responses:
        "200":
          content:
            application/json:
              schema:
                $ref: "#/components/schemas/Changed"
          description: OK
        default:
          $ref: "#/components/responses/Refusal"
      summary: Remove a role from a group
      tags:
      - Policies
    put:
      operationId: addRoleToGroup
      parameters:
      - in: path
        name: name
        required: true
        schema:
          type: string
          maxLength: 64
          minLength: 1
      - in: path
        name: member
        required: true
        schema:
          type: string
          maxLength: 64
          minLength: 1
      responses:
        "200":
          content:
            application/json:
              schema:
                $ref: "#/components/schemas/Changed"
          description: OK
        default:
          $ref: "#/components/responses/Refusal"
      summary: Add a role to a group
      tags:
      - Policies
  /keys/replace-root:
    post:
      operationId: replaceRoot
      requestBody:
        content:
          application/json:
            schema:
              $ref: "#/components/schemas/OldRoot"
        required: true
      responses:
        "200":
          content:
            application/json:
              schema:
                $ref: "#/components/schemas/NewRoot"
          description: OK
        default:
          $ref: "#/components/responses/Refusal"
      summary: Replace the root key; stored sealed messages never open again
      tags:
      - Keys
  /keys/rotate:
    post:
      operationId: rotateKeys
      responses:
        "200":
          content:
            application/json:
              schema:
                $ref: "#/components/schemas/Rotation"
          description: OK
        default:
          $ref: "#/components/responses/Refusal"
      summary: Rotate the token and grant keys
      tags:
      - Keys
  /openapi.yaml:
    get:
      operationId: getDescription
      responses:
        "200":
          content:
            application/yaml: {}
          description: OK
        default:
          $ref: "#/components/responses/Refusal"
      summary: Fetch this description
      tags:
      - Server
  /owners:
    get:
      operationId: listOwners
      responses:
        "200":
          content:
            application/json:
              schema:
                $ref: "#/components/schemas/OwnerList"
          description: OK
        default:
          $ref: "#/components/responses/Refusal"
      summary: List the resource owners
      tags:
      - People
    post:
      operationId: addOwner
      requestBody:
        content:
          application/json:
            schema:
              $ref: "#/components/schemas/Owner"
        required: true
      responses:
        "201":
          content:
            application/json:
              schema:
                $ref: "#/components/schemas/AddedOwner"
          description: Created
        default:
          $ref: "#/components/responses/Refusal"
      summary: Add a resource owner
      tags:
      - People
  /owners/{name}:
    delete:
      operationId: removeOwner
      parameters:
      - in: path
        name: name
        required: true
        schema:
          type: string
          maxLength: 64
          minLength: 1
      responses:
        "200":
          content:
            application/json:
              schema:
                $ref: "#/components/schemas/Named"
          description: OK
        default:
          $ref: "#/components/responses/Refusal"
      summary: Remove a resource owner
      tags:
      - People
  /policy:
    get:
      operationId: exportPolicy
      responses:
        "200":
          content:
            application/json:
              schema:
                $ref: "#/components/schemas/WholePolicy"
          description: OK
        default:
          $ref: "#/components/responses/Refusal"
      summary: "Export the whole policy, which has no secret"
      tags:
      - Policies
    put:
      operationId: applyPolicy
      parameters:
      - in: query
        name: expect
        required: false
        schema:
          type: string
      requestBody:
        content:
          application/json:
            schema:
              $ref: "#/components/schemas/WholePolicy"
        required: true
      responses:
        "200":
          content:
            application/json:
              schema:
                $ref: "#/components/schemas/PolicyOutcome"
          description: OK
        default:
          $ref: "#/components/responses/Refusal"
      summary: Replace the whole policy in one transaction
      tags:
      - Policies
  /policy/preview:
    post:
      operationId: previewPolicy
      requestBody:
        content:
          application/json:
            schema:
              $ref: "#/components/schemas/WholePolicy"
        required: true
      responses:
        "200":
          content:
            application/json:
              schema:
                $ref: "#/components/schemas/PolicyOutcome"
          description: OK
        default:
          $ref: "#/components/responses/Refusal"
      summary: "See what a whole policy would change, and change nothing"
      tags:
      - Policies
  /protections:
    get:
      operationId: listProtections
      responses:
        "200":
          content:
            application/json:
              schema:
                $ref: "#/components/schemas/ProtectionList"
          description: OK
        default:
          $ref: "#/components/responses/Refusal"
      summary: List the protections
      tags:
      - Topics
    put:
      operationId: setProtection
      requestBody:
        content:
          application/json:
            schema:
              $ref: "#/components/schemas/NewProtection"
        required: true
      responses:
        "200":
          content:
            application/json:
              schema:
                oneOf:
                - $ref: "#/components/schemas/ProtectionChange"
                - $ref: "#/components/schemas/ProtectionDryRun"
          description: OK
        default:
          $ref: "#/components/responses/Refusal"
      summary: "Set a filter's level, or see who would lose access"
      tags:
      - Topics
  /refusals:
    get:
      operationId: listRefusals
      parameters:
      - in: query
        name: client
        required: false
        schema:
          type: string
      - in: query
        name: broker
        required: false
        schema:
          type: string
      - in: query
        name: source
        required: false
        schema:
          type: string
      - in: query
        name: after
        required: false
        schema:
          type: string
      - in: query
        name: limit
        required: false
        schema:
          type: integer
          default: 100
          maximum: 1000
          minimum: 1
      responses:
        "200":
          content:
            application/json:
              schema:
                $ref: "#/components/schemas/RefusalPage"
          description: OK
        default:
          $ref: "#/components/responses/Refusal"
      summary: "List recent refusals, the latest first"
      tags:
      - Activity
  /retention:
    get:
      operationId: listRetention
      responses:
        "200":
          content:
            application/json:
              schema:
                $ref: "#/components/schemas/RetentionList"
          description: OK
        default:
          $ref: "#/components/responses/Refusal"
      summary: List the retention settings
      tags:
      - Topics
    put:
      operationId: setRetention
      requestBody:
        content:
          application/json:
            schema:
              $ref: "#/components/schemas/RetentionSetting"
        required: true
      responses:
        "200":
          content:
            application/json:
              schema:
                $ref: "#/components/schemas/RetentionChange"
          description: OK
        default:
          $ref: "#/components/responses/Refusal"
      summary: Say whether retained messages outlive their token
      tags:
      - Topics
  /retention/remove:
    post:
      operationId: removeRetention
      requestBody:
        content:
          application/json:
            schema:
              $ref: "#/components/schemas/RetentionFilter"
        required: true
      responses:
        "200":
          content:
            application/json:
              schema:
                $ref: "#/components/schemas/RetentionRemoval"
          description: OK
        default:
          $ref: "#/components/responses/Refusal"
      summary: Remove a filter's retention setting
      tags:
      - Topics
  /roles:
    get:
      operationId: listRoles
      responses:
        "200":
          content:
            application/json:
              schema:
                $ref: "#/components/schemas/RoleList"
          description: OK
        default:
          $ref: "#/components/responses/Refusal"
      summary: List the roles
      tags:
      - Policies
    post:
      operationId: addRole
      requestBody:
        content:
          application/json:
            schema:
              $ref: "#/components/schemas/Named"
        required: true
      responses:
        "201":
          content:
            application/json:
              schema:
                $ref: "#/components/schemas/Named"
          description: Created
        default:
          $ref: "#/components/responses/Refusal"
      summary: Add a role
      tags:
      - Policies
  /roles/{name}:
    delete:
      operationId: removeRole
      parameters:
      - in: path
        name: name
        required: true
        schema:
          type: string
          maxLength: 64
          minLength: 1
      responses:
        "200":
          content:
            application/json:
              schema:
                $ref: "#/components/schemas/Changed"
          description: OK
        default:
          $ref: "#/components/responses/Refusal"
      summary: Remove a role that is not in use
      tags:
      - Policies
  /roles/{name}/clients/{member}:
    delete:
      operationId: removeClientFromRole
      parameters:
      - in: path
        name: name
        required: true
        schema:
          type: string
          maxLength: 64
          minLength: 1
      - in: path
        name: member
        required: true
        schema:
          type: string
          maxLength: 64
          minLength: 1
      responses:
        "200":
          content:
            application/json:
              schema:
                $ref: "#/components/schemas/Changed"
          description: OK
        default:
          $ref: "#/components/responses/Refusal"
      summary: Remove a client from a role
      tags:
      - Policies
    put:
      operationId: addClientToRole
      parameters:
      - in: path
        name: name
        required: true
        schema:
          type: string
          maxLength: 64
          minLength: 1
      - in: path
        name: member
        required: true
        schema:
          type: string
          maxLength: 64
          minLength: 1
      responses:
        "200":
          content:
            application/json:
              schema:
                $ref: "#/components/schemas/Changed"
          description: OK
        default:
          $ref: "#/components/responses/Refusal"
      summary: Add a client to a role
      tags:
      - Policies
  /roles/{name}/memberships:
    get:
      operationId: getRoleMemberships
      parameters:
      - in: path
        name: name
        required: true
        schema:
          type: string
          maxLength: 64
          minLength: 1
      responses:
        "200":
          content:
            application/json:
              schema:
                $ref: "#/components/schemas/Memberships"
          description: OK
        default:
          $ref: "#/components/responses/Refusal"
      summary: Show a role's memberships
      tags:
      - Policies
  /roles/{name}/rules:
    get:
      operationId: listRoleRules
      parameters:
      - in: path
        name: name
        required: true
        schema:
          type: string
          maxLength: 64
          minLength: 1
      responses:
        "200":
          content:
            application/json:
              schema:
                $ref: "#/components/schemas/RuleList"
          description: OK
        default:
          $ref: "#/components/responses/Refusal"
      security:
      - adminToken: []
      - ownerToken: []
      summary: List a role's own rules
      tags:
      - Policies
    post:
      operationId: addRoleRule
      parameters:
      - in: path
        name: name
        required: true
        schema:
          type: string
          maxLength: 64
          minLength: 1
      requestBody:
        content:
          application/json:
            schema:
              $ref: "#/components/schemas/NewRule"
        required: true
      responses:
        "201":
          content:
            application/json:
              schema:
                $ref: "#/components/schemas/ChangedRule"
          description: Created
        default:
          $ref: "#/components/responses/Refusal"
      security:
      - adminToken: []
      - ownerToken: []
      summary: Add a rule to a role
      tags:
      - Policies
  /roles/{name}/rules/{id}:
    delete:
      operationId: removeRoleRule
      parameters:
      - in: path
        name: name
        required: true
        schema:
          type: string
          maxLength: 64
          minLength: 1
      - in: path
        name: id
        required: true
        schema:
          type: integer
      responses:
        "200":
          content:
            application/json:
              schema:
                $ref: "#/components/schemas/ChangedRule"
          description: OK
        default:
          $ref: "#/components/responses/Refusal"
      security:
      - adminToken: []
      - ownerToken: []
      summary: Remove a rule from a role
      tags:
      - Policies
  /root:
    get:
      operationId: getRoot
      responses:
        "200":
          content:
            application/json:
              schema:
                $ref: "#/components/schemas/Root"
          description: OK
        default:
          $ref: "#/components/responses/Refusal"
      summary: Show the public root key
      tags:
      - Keys
  /server-ca:
    put:
      operationId: setServerCa
      requestBody:
        content:
          application/json:
            schema:
              $ref: "#/components/schemas/TrustedCas"
        required: true
      responses:
        "200":
          content:
            application/json:
              schema:
                $ref: "#/components/schemas/TrustedCas"
          description: OK
        default:
          $ref: "#/components/responses/Refusal"
      summary: Set the CAs that the console's client files trust for this server
      tags:
      - Brokers
  /users:
    get:
      operationId: listUsers
      responses:
        "200":
          content:
            application/json:
              schema:
                $ref: "#/components/schemas/UserList"
          description: OK
        default:
          $ref: "#/components/responses/Refusal"
      summary: List the console accounts
      tags:
      - People
    post:
      operationId: addUser
      requestBody:
        content:
          application/json:
            schema:
              $ref: "#/components/schemas/NewUser"
        required: true
      responses:
        "201":
          content:
            application/json:
              schema:
                $ref: "#/components/schemas/AddedUser"
          description: Created
        default:
          $ref: "#/components/responses/Refusal"
      summary: "Add a console account, for an administrator or for an owner"
      tags:
      - People
  /users/{name}:
    delete:
      operationId: removeUser
      parameters:
      - in: path
        name: name
        required: true
        schema:
          type: string
          maxLength: 64
          minLength: 1
      responses:
        "200":
          content:
            application/json:
              schema:
                $ref: "#/components/schemas/Named"
          description: OK
        default:
          $ref: "#/components/responses/Refusal"
      summary: Remove a console account and end its sessions
      tags:
      - People
components:
  responses:
    Refusal:
      content:
        application/json:
          schema:
            $ref: "#/components/schemas/Failure"
      description: "400 bad request, 401 wrong token, 403 not for an owner, 404 unknown\
        \ name, 409 conflict, 429 too many failures, 500, 503 full disk."
  schemas:
    AddedBroker:
      type: object
      additionalProperties: false
      properties:
        audience:
          type: string
          maxLength: 64
          minLength: 1
        secret:
          type: string
          description: Shown only once.
        token_key:
          type: string
          description: Shown only once.
      required:
      - audience
      - secret
      - token_key
    AddedClient:
      type: object
      additionalProperties: false
      properties:
        name:
          type: string
          maxLength: 64
          minLength: 1
        secret:
          type: string
          description: Shown only once.
      required:
      - name
      - secret
    AddedOwner:
      type: object
      additionalProperties: false
      properties:
        name:
          type: string
          maxLength: 64
          minLength: 1
        subtrees:
          type: array
          items:
            type: string
            description: "An MQTT topic filter of up to 1,024 bytes."
          maxItems: 100
          minItems: 1
        token:
          type: string
          description: Shown only once.
      required:
      - name
      - subtrees
      - token
    AddedUser:
      type: object
      additionalProperties: false
      properties:
        administrator:
          type: boolean
        name:
          type: string
          maxLength: 64
          minLength: 1
        owner:
          type:
          - string
          - "null"
        password:
          type: string
          description: Shown only once.
      required:
      - administrator
      - name
      - owner
      - password
    AppliedRule:
      type: object
      additionalProperties: false
      properties:
        action:
          type: string
          enum:
          - pub
          - sub
        added_by:
          type: string
          maxLength: 64
          minLength: 1
        effect:
          type: string
          enum:
          - allow
          - deny
        expires_at:
          type:
          - string
          - "null"
          format: date-time
        filled_filter:
          type: string
          description: "An MQTT topic filter of up to 1,024 bytes."
        filter:
          type: string
          description: "An MQTT topic filter of up to 1,024 bytes."
        group:
          type:
          - string
          - "null"
        id:
          type: integer
        max_qos:
          type: integer
          maximum: 2
          minimum: 0
        refused_by:
          type: array
          items:
            type: string
            enum:
            - max_qos
            - retain
            - share_groups
        retain:
          type: boolean
        role:
          type:
          - string
          - "null"
        share_groups:
          type: array
          items:
            type: string
        since:
          type:
          - string
          - "null"
          format: date-time
      required:
      - action
      - effect
      - expires_at
      - filled_filter
      - filter
      - group
      - id
      - role
      - since
    Attribute:
      type: object
      additionalProperties: false
      properties:
        name:
          type: string
          maxLength: 64
          minLength: 1
        value:
          type: string
      required:
      - name
      - value
    AttributeList:
      type: object
      additionalProperties: false
      properties:
        attributes:
          type: array
          items:
            $ref: "#/components/schemas/Attribute"
      required:
      - attributes
    AttributeValue:
      type: object
      additionalProperties: false
      description: One topic level.
      properties:
        value:
          type: string
      required:
      - value
    AuditEvent:
      type: object
      additionalProperties: false
      description: A recorded change.
      properties:
        actor:
          type: string
        detail:
          type: string
          description: A sentence for people
        event:
          type: string
          description: "What kind of change it was, such as `client_revoked`"
        id:
          type: integer
          description: Rises with each change
        subject:
          type: string
          description: The name or filter of what was changed
        time:
          type: string
          format: date-time
      required:
      - actor
      - detail
      - event
      - id
      - subject
      - time
    AuditEventPage:
      type: object
      additionalProperties: false
      properties:
        events:
          type: array
          items:
            $ref: "#/components/schemas/AuditEvent"
        next_before:
          type: integer
      required:
      - events
    BrokerAddress:
      type: object
      additionalProperties: false
      description: What a client's properties file says of a broker.
      properties:
        accept_development_tee:
          type: boolean
        broker_ca:
          type: string
          description: "In PEM, the certificates that vouch for the broker"
        host:
          type: string
        port:
          type: integer
          maximum: 65535
          minimum: 1
        server_ca:
          type: string
          description: The same for the authorization server
      required:
      - broker_ca
      - host
      - port
      - server_ca
    BrokerKeys:
      type: object
      additionalProperties: false
      description: A broker with the keys that it has.
      properties:
        audience:
          type: string
          maxLength: 64
          minLength: 1
        device:
          $ref: "#/components/schemas/Device"
        reported:
          $ref: "#/components/schemas/Reported"
        stream_key:
          type: string
          description: 32 bytes in base64url.
          pattern: "^[A-Za-z0-9_-]{43}$"
        tee:
          oneOf:
          - $ref: "#/components/schemas/Relay"
          - type: "null"
        tls_key:
          type: object
          description: A JWK
      required:
      - audience
      - tee
    BrokerList:
      type: object
      additionalProperties: false
      properties:
        brokers:
          type: array
          items:
            $ref: "#/components/schemas/BrokerKeys"
      required:
      - brokers
    BrokerReport:
      type: object
      additionalProperties: false
      description: What the broker last said of a query. Nothing vouches for it.
      properties:
        cause:
          type:
          - string
          - "null"
        membership:
          type: integer
        state:
          type: string
          enum:
          - starting
          - running
          - finished
          - failed
      required:
      - cause
      - membership
      - state
    BrokerWord:
      type: object
      additionalProperties: false
      description: What a broker has last said.
      properties:
        broker:
          type: string
          maxLength: 64
          minLength: 1
        connected:
          type: integer
          description: How many connections it says that it has
        listed:
          type: integer
          description: How many of them are listed
        reported_at:
          type: string
          format: date-time
        reporting:
          type: boolean
          description: False if it has been silent for 20 seconds; then none of its
            connections is listed
      required:
      - broker
      - connected
      - listed
      - reporting
    Changed:
      type: object
      additionalProperties: false
      description: What a change means for what was issued before it.
      properties:
        older_grants_expire_at:
          type:
          - string
          - "null"
          format: date-time
          description: When the last token or grant from before the change ends; null
            if none is live
      required:
      - older_grants_expire_at
    ChangedRule:
      type: object
      additionalProperties: false
      properties:
        action:
          type: string
          enum:
          - pub
          - sub
        added_by:
          type: string
          maxLength: 64
          minLength: 1
        effect:
          type: string
          enum:
          - allow
          - deny
        expires_at:
          type:
          - string
          - "null"
          format: date-time
        filter:
          type: string
          description: "An MQTT topic filter of up to 1,024 bytes."
        id:
          type: integer
        max_qos:
          type: integer
          maximum: 2
          minimum: 0
        older_grants_expire_at:
          type:
          - string
          - "null"
          format: date-time
          description: When the last token or grant from before the change ends; null
            if none is live
        retain:
          type: boolean
        share_groups:
          type: array
          items:
            type: string
      required:
      - action
      - effect
      - expires_at
      - filter
      - id
      - older_grants_expire_at
    ClientDetails:
      type: object
      additionalProperties: false
      description: All that is known of a client.
      properties:
        added_at:
          type: string
          format: date-time
        attributes:
          type: array
          items:
            $ref: "#/components/schemas/Attribute"
        credentials_expire_at:
          type:
          - string
          - "null"
          format: date-time
          description: When its last token or grant ends; null if none is live
        import_id:
          type: string
          description: Of the import that added it
          maxLength: 64
          minLength: 1
        login:
          type: string
          description: What it logs in with. One that a whole policy has added has
            nothing yet
          enum:
          - secret
          - key
          - nothing
        member_of:
          type: array
          items:
            $ref: "#/components/schemas/Subject"
        name:
          type: string
          maxLength: 64
          minLength: 1
        rules:
          type: array
          description: "Its own, and those that its roles and groups give it"
          items:
            $ref: "#/components/schemas/ReachingRule"
        state:
          type: string
          enum:
          - active
          - suspended
          - retired
          - revoked
      required:
      - added_at
      - attributes
      - credentials_expire_at
      - login
      - member_of
      - name
      - rules
      - state
    ClientEntry:
      type: object
      additionalProperties: false
      description: A client with all that it is given.
      properties:
        attributes:
          type: array
          items:
            $ref: "#/components/schemas/Attribute"
        groups:
          type: array
          items:
            type: string
            maxLength: 64
            minLength: 1
        line:
          type: integer
          maximum: 2147483647
          minimum: 0
        name:
          type: string
          maxLength: 64
          minLength: 1
        roles:
          type: array
          items:
            type: string
            maxLength: 64
            minLength: 1
        rules:
          type: array
          items:
            $ref: "#/components/schemas/RuleEntry"
        state:
          type: string
          description: Absent for an active one. It counts only for a client that
            does not exist yet
          enum:
          - active
          - suspended
          - retired
          - revoked
      required:
      - attributes
      - groups
      - name
      - roles
      - rules
    ClientImport:
      type: object
      additionalProperties: false
      description: "Clients to add, either all or none."
      properties:
        clients:
          type: array
          items:
            $ref: "#/components/schemas/ClientEntry"
          maxItems: 1000
          minItems: 0
        import_id:
          type:
          - string
          - "null"
          description: "Stays with each client, so that a caller who gets no answer\
            \ can tell its own"
          maxLength: 64
          minLength: 1
    ClientPage:
      type: object
      additionalProperties: false
      properties:
        clients:
          type: array
          items:
            $ref: "#/components/schemas/ListedClient"
        next_after:
          type: string
          maxLength: 64
          minLength: 1
      required:
      - clients
    ConnectionPage:
      type: object
      additionalProperties: false
      description: Connections by their clients' names.
      properties:
        brokers:
          type: array
          items:
            $ref: "#/components/schemas/BrokerWord"
        connections:
          type: array
          items:
            $ref: "#/components/schemas/LiveConnection"
        next_after:
          type: string
        total:
          type: integer
          description: On all pages
      required:
      - brokers
      - connections
      - total
    Decision:
      type: object
      additionalProperties: false
      properties:
        allowed:
          type: boolean
        decided_by:
          type: array
          items:
            $ref: "#/components/schemas/AppliedRule"
        exceptions:
          type: array
          items:
            $ref: "#/components/schemas/AppliedRule"
        level:
          type: string
          enum:
          - plain
          - sealed
          - e2e
        missing_attributes:
          type: array
          items:
            $ref: "#/components/schemas/Named"
        reason:
          type: string
          enum:
          - allow_rule
          - deny_rule
          - expiring_rule
          - limit
          - no_rule
          - revoked
          - retired
          - suspended
      required:
      - allowed
      - decided_by
      - exceptions
      - level
      - missing_attributes
      - reason
    Device:
      type: object
      additionalProperties: false
      description: "The pinned device, and the highest versions that it has endorsed."
      properties:
        public_key:
          type: string
          description: 32 bytes in base64url.
          pattern: "^[A-Za-z0-9_-]{43}$"
        relay_version:
          type: integer
        stream_version:
          type: integer
      required:
      - public_key
      - relay_version
      - stream_version
    Difference:
      type: object
      additionalProperties: false
      description: Something that comes or goes.
      properties:
        added:
          type: boolean
        what:
          type: string
          description: In words for people
      required:
      - added
      - what
    Done:
      type: object
      additionalProperties: false
    EndedClient:
      type: object
      additionalProperties: false
      description: "A client that is revoked, retired or suspended."
      properties:
        credentials_expire_at:
          type:
          - string
          - "null"
          format: date-time
          description: When its last token or grant ends; null if none is live
        name:
          type: string
          maxLength: 64
          minLength: 1
      required:
      - credentials_expire_at
      - name
    Enrolment:
      type: object
      additionalProperties: false
      description: What an enrolment code gives its one user.
      properties:
        expires_at:
          type: string
          format: date-time
        id:
          type: integer
        name:
          type:
          - string
          - "null"
          description: None if the server is to make one up
        roles:
          type: array
          items:
            type: string
            maxLength: 64
            minLength: 1
      required:
      - expires_at
      - id
      - name
      - roles
    EnrolmentList:
      type: object
      additionalProperties: false
      properties:
        enrolments:
          type: array
          items:
            $ref: "#/components/schemas/Enrolment"
      required:
      - enrolments
    Expiry:
      type: object
      additionalProperties: false
      description: Something that ends.
      properties:
        broker:
          type: string
          maxLength: 64
          minLength: 1
        client:
          type: string
          maxLength: 64
          minLength: 1
        description:
          type: string
          description: "A certificate's subject, or what a rule says"
        expires_at:
          type: string
          format: date-time
        kind:
          type: string
          enum:
          - certificate
          - secret
          - rule
        role:
          type: string
          maxLength: 64
          minLength: 1
        rule_id:
          type: integer
        use:
          type: string
          enum:
          - server
          - load_balancer
          - broker
          - server_ca
          - broker_ca
      required:
      - expires_at
      - kind
    ExpiryPage:
      type: object
      additionalProperties: false
      properties:
        expiries:
          type: array
          items:
            $ref: "#/components/schemas/Expiry"
        next_after:
          type: string
      required:
      - expiries
    Failure:
      type: object
      additionalProperties: false
      description: An error in the form of RFC 6749 section 5.2.
      properties:
        error:
          type: string
        error_description:
          type: string
      required:
      - error
      - error_description
    GroupEntry:
      type: object
      additionalProperties: false
      properties:
        line:
          type: integer
          maximum: 2147483647
          minimum: 0
        name:
          type: string
          maxLength: 64
          minLength: 1
        roles:
          type: array
          items:
            type: string
            maxLength: 64
            minLength: 1
      required:
      - name
      - roles
    GroupList:
      type: object
      additionalProperties: false
      properties:
        groups:
          type: array
          items:
            $ref: "#/components/schemas/Named"
      required:
      - groups
    ImportedClients:
      type: object
      additionalProperties: false
      properties:
        clients:
          type: array
          items:
            $ref: "#/components/schemas/AddedClient"
      required:
      - clients
    IssuedEnrolment:
      type: object
      additionalProperties: false
      properties:
        code:
          type: string
          description: Shown only once.
        expires_at:
          type: string
          format: date-time
        id:
          type: integer
        name:
          type:
          - string
          - "null"
          description: None if the server is to make one up
        roles:
          type: array
          items:
            type: string
            maxLength: 64
            minLength: 1
      required:
      - code
      - expires_at
      - id
      - name
      - roles
    LatestMembership:
      type: object
      additionalProperties: false
      properties:
        from:
          type: string
          format: date-time
        sources:
          type: integer
        version:
          type: integer
      required:
      - from
      - sources
      - version
    ListedClient:
      type: object
      additionalProperties: false
      description: A client with its own allow rules.
      properties:
        name:
          type: string
          maxLength: 64
          minLength: 1
        publish:
          type: array
          items:
            type: string
            description: "An MQTT topic filter of up to 1,024 bytes."
        retired:
          type: boolean
          description: Present only if true
        revoked:
          type: boolean
          description: True for a retired client too
        subscribe:
          type: array
          items:
            type: string
            description: "An MQTT topic filter of up to 1,024 bytes."
        suspended:
          type: boolean
          description: Present only if true
      required:
      - name
      - publish
      - revoked
      - subscribe
    ListedRule:
      type: object
      additionalProperties: false
      properties:
        action:
          type: string
          enum:
          - pub
          - sub
        added_by:
          type: string
          maxLength: 64
          minLength: 1
        effect:
          type: string
          enum:
          - allow
          - deny
        expired:
          type: boolean
        expires_at:
          type:
          - string
          - "null"
          format: date-time
        filter:
          type: string
          description: "An MQTT topic filter of up to 1,024 bytes."
        id:
          type: integer
        max_qos:
          type: integer
          maximum: 2
          minimum: 0
        retain:
          type: boolean
        share_groups:
          type: array
          items:
            type: string
      required:
      - action
      - effect
      - expired
      - expires_at
      - filter
      - id
    LiveConnection:
      type: object
      additionalProperties: false
      description: "A connection, by its broker's word."
      properties:
        address:
          type: string
        broker:
          type: string
          maxLength: 64
          minLength: 1
        client:
          type: string
          description: "None if it has no token, or if the broker names one that has\
            \ never had a token for it"
          maxLength: 64
          minLength: 1
        client_id:
          type: string
        proof:
          type: string
        queued:
          type: integer
          description: How many messages wait for it or for its acknowledgement
        since:
          type: string
          format: date-time
        subscription_count:
          type: integer
        subscriptions:
          type: array
          description: The first 16 of its filters
          items:
            type: string
      required:
      - broker
      - client_id
      - proof
      - queued
      - since
      - subscription_count
      - subscriptions
    Loss:
      type: object
      additionalProperties: false
      description: A client with a right on the filter.
      properties:
        name:
          type: string
          maxLength: 64
          minLength: 1
        reason:
          type: string
          enum:
          - no_grant
          - no_relay
          - old_mqtt
          - development_tee
          - maybe_development_tee
          - no_token_yet
      required:
      - name
      - reason
    Memberships:
      type: object
      additionalProperties: false
      properties:
        member_of:
          type: array
          items:
            $ref: "#/components/schemas/Subject"
        members:
          type: array
          items:
            $ref: "#/components/schemas/Subject"
      required:
      - member_of
      - members
    Named:
      type: object
      additionalProperties: false
      properties:
        name:
          type: string
          maxLength: 64
          minLength: 1
      required:
      - name
    NewBroker:
      type: object
      additionalProperties: false
      properties:
        audience:
          type: string
          maxLength: 64
          minLength: 1
      required:
      - audience
    NewClient:
      type: object
      additionalProperties: false
      properties:
        name:
          type: string
          maxLength: 64
          minLength: 1
        publish:
          type: array
          items:
            type: string
            description: "An MQTT topic filter of up to 1,024 bytes."
        subscribe:
          type: array
          items:
            type: string
            description: "An MQTT topic filter of up to 1,024 bytes."
      required:
      - name
    NewEnrolment:
      type: object
      additionalProperties: false
      description: What an enrolment code is to give.
      properties:
        expires_in:
          type: integer
          description: In seconds; a day by default
          maximum: 31536000
          minimum: 1
        name:
          type:
          - string
          - "null"
          maxLength: 64
          minLength: 1
        roles:
          type: array
          items:
            type: string
            maxLength: 64
            minLength: 1
    NewProtection:
      type: object
      additionalProperties: false
      properties:
        dry_run:
          type: boolean
        filter:
          type: string
          description: "An MQTT topic filter of up to 1,024 bytes."
        level:
          type: string
          enum:
          - plain
          - sealed
          - e2e
        unsigned:
          type: boolean
      required:
      - filter
      - level
    NewQuery:
      type: object
      additionalProperties: false
      properties:
        min_sources:
          type: integer
          maximum: 4096
          minimum: 1
        name:
          type: string
          maxLength: 64
          minLength: 1
        output_topic:
          type: string
        replace:
          type: boolean
        role:
          type:
          - string
          - "null"
        silence_ms:
          type: integer
          maximum: 2147483647
          minimum: 0
        sql:
          type: string
        table:
          type: array
          items:
            $ref: "#/components/schemas/TableColumn"
      required:
      - name
      - output_topic
      - sql
    NewRelay:
      type: object
      additionalProperties: false
      description: A relay to enrol.
      properties:
        back_end:
          type: string
          enum:
          - simulator
          - optee-development
          - optee
        public_key:
          type: string
          description: 32 bytes in base64url.
          pattern: "^[A-Za-z0-9_-]{43}$"
        replace:
          type: boolean
        replace_device:
          type: boolean
          description: Trust a key that the pinned device has not endorsed
      required:
      - back_end
      - public_key
    NewRoot:
      type: object
      additionalProperties: false
      properties:
        brokers:
          type: array
          items:
            type: string
            maxLength: 64
            minLength: 1
        root_key:
          type: string
          description: 32 bytes in base64url.
          pattern: "^[A-Za-z0-9_-]{43}$"
      required:
      - brokers
      - root_key
    NewRule:
      type: object
      additionalProperties: false
      description: A rule to add.
      properties:
        action:
          type: string
          enum:
          - pub
          - sub
        effect:
          type: string
          enum:
          - allow
          - deny
        expires_at:
          type:
          - string
          - "null"
          description: A time with its offset (RFC 3339)
        filter:
          type: string
          description: "An MQTT topic filter of up to 1,024 bytes."
        max_qos:
          type: integer
          maximum: 2
          minimum: 0
        retain:
          type: boolean
        share_groups:
          type: array
          items:
            type: string
          maxItems: 32
          minItems: 0
      required:
      - action
      - effect
      - filter
    NewSecret:
      type: object
      additionalProperties: false
      properties:
        name:
          type: string
          maxLength: 64
          minLength: 1
        older_grants_expire_at:
          type:
          - string
          - "null"
          format: date-time
          description: When the last token or grant from before the change ends; null
            if none is live
        secret:
          type: string
          description: Shown only once.
      required:
      - name
      - older_grants_expire_at
      - secret
    NewStreamKey:
      type: object
      additionalProperties: false
      properties:
        public_key:
          type: string
          description: 32 bytes in base64url.
          pattern: "^[A-Za-z0-9_-]{43}$"
        replace:
          type: boolean
      required:
      - public_key
    NewTlsKey:
      type: object
      additionalProperties: false
      description: A certificate in PEM.
      properties:
        certificate:
          type: string
      required:
      - certificate
    NewUser:
      type: object
      additionalProperties: false
      description: "Either an administrator, or someone who acts for one owner."
      properties:
        administrator:
          type: boolean
        name:
          type: string
          maxLength: 64
          minLength: 1
        owner:
          type:
          - string
          - "null"
          maxLength: 64
          minLength: 1
      required:
      - name
    OldRoot:
      type: object
      additionalProperties: false
      properties:
        old_root_key:
          type: string
          description: 32 bytes in base64url.
          pattern: "^[A-Za-z0-9_-]{43}$"
      required:
      - old_root_key
    Owner:
      type: object
      additionalProperties: false
      properties:
        name:
          type: string
          maxLength: 64
          minLength: 1
        subtrees:
          type: array
          items:
            type: string
            description: "An MQTT topic filter of up to 1,024 bytes."
          maxItems: 100
          minItems: 1
      required:
      - name
      - subtrees
    OwnerList:
      type: object
      additionalProperties: false
      properties:
        owners:
          type: array
          items:
            $ref: "#/components/schemas/Owner"
      required:
      - owners
    PlacedQuery:
      type: object
      additionalProperties: false
      properties:
        audience:
          type: string
          maxLength: 64
          minLength: 1
        name:
          type: string
          maxLength: 64
          minLength: 1
      required:
      - audience
      - name
    PolicyOutcome:
      type: object
      additionalProperties: false
      description: "What a whole policy changes, or would change."
      properties:
        differences:
          type: array
          items:
            $ref: "#/components/schemas/Difference"
        fingerprint:
          type: string
          description: "Of the differences and rights, by which a change can be held\
            \ to its preview"
        older_grants_expire_at:
          type:
          - string
          - "null"
          format: date-time
          description: When the last token or grant from before the change ends; null
            if none is live
        rights:
          type: array
          items:
            $ref: "#/components/schemas/RightChange"
        warnings:
          type: array
          items:
            type: string
      required:
      - differences
      - fingerprint
      - older_grants_expire_at
      - rights
      - warnings
    ProtectedFilter:
      type: object
      additionalProperties: false
      properties:
        filter:
          type: string
          description: "An MQTT topic filter of up to 1,024 bytes."
        level:
          type: string
          enum:
          - plain
          - sealed
          - e2e
        unsigned:
          type: boolean
      required:
      - filter
      - level
    ProtectionChange:
      type: object
      additionalProperties: false
      properties:
        filter:
          type: string
          description: "An MQTT topic filter of up to 1,024 bytes."
        level:
          type: string
          enum:
          - plain
          - sealed
          - e2e
        older_grants_expire_at:
          type:
          - string
          - "null"
          format: date-time
          description: When the last token or grant from before the change ends; null
            if none is live
        still_protected_by:
          type: array
          items:
            $ref: "#/components/schemas/ProtectedFilter"
        stops_queries:
          type: array
          description: Those that read or write a topic which is no longer sealed
          items:
            $ref: "#/components/schemas/PlacedQuery"
        unsigned:
          type: boolean
        weakens_e2e:
          type: boolean
          description: "The filter was e2e, and loses that level or its signatures"
      required:
      - filter
      - level
      - older_grants_expire_at
      - still_protected_by
    ProtectionDryRun:
      type: object
      additionalProperties: false
      properties:
        dry_run:
          type: boolean
        filter:
          type: string
          description: "An MQTT topic filter of up to 1,024 bytes."
        level:
          type: string
          enum:
          - plain
          - sealed
          - e2e
        stops_queries:
          type: array
          description: Those that read or write a topic which is no longer sealed
          items:
            $ref: "#/components/schemas/PlacedQuery"
        unsigned:
          type: boolean
        weakens_e2e:
          type: boolean
          description: "The filter was e2e, and loses that level or its signatures"
        would_lose_access:
          type: array
          items:
            $ref: "#/components/schemas/Loss"
      required:
      - dry_run
      - filter
      - level
      - would_lose_access
    ProtectionEntry:
      type: object
      additionalProperties: false
      properties:
        filter:
          type: string
          description: "An MQTT topic filter of up to 1,024 bytes."
        level:
          type: string
          enum:
          - plain
          - sealed
          - e2e
        line:
          type: integer
          maximum: 2147483647
          minimum: 0
        unsigned:
          type: boolean
      required:
      - filter
      - level
    ProtectionList:
      type: object
      additionalProperties: false
      properties:
        protections:
          type: array
          items:
            $ref: "#/components/schemas/ProtectedFilter"
      required:
      - protections
    QueryList:
      type: object
      additionalProperties: false
      properties:
        queries:
          type: array
          items:
            $ref: "#/components/schemas/QueryStatus"
      required:
      - queries
    QueryStatus:
      type: object
      additionalProperties: false
      description: A deployed query.
      properties:
        broker:
          oneOf:
          - $ref: "#/components/schemas/BrokerReport"
          - type: "null"
        clients_in_roles:
          type: integer
        deployed_at:
          type: string
          format: date-time
        manifest_hash:
          type: string
        membership:
          $ref: "#/components/schemas/LatestMembership"
        min_sources:
          type: integer
        name:
          type: string
          maxLength: 64
          minLength: 1
        output_topic:
          type: string
        partitioned:
          type: boolean
        roles:
          type: array
          items:
            type: string
            maxLength: 64
            minLength: 1
        silence_ms:
          type: integer
        sql:
          type: string
          description: Only where one query is asked for
        stopped:
          type: string
          description: "Why it cannot run, whatever the broker says"
        wait_ms:
          type: integer
      required:
      - broker
      - clients_in_roles
      - deployed_at
      - manifest_hash
      - name
      - output_topic
      - partitioned
      - roles
      - wait_ms
    Question:
      type: object
      additionalProperties: false
      properties:
        action:
          type: string
          enum:
          - pub
          - sub
        qos:
          type: integer
          maximum: 2
          minimum: 0
        retain:
          type: boolean
        topic:
          type: string
      required:
      - action
      - topic
    ReachingRule:
      type: object
      additionalProperties: false
      properties:
        action:
          type: string
          enum:
          - pub
          - sub
        added_by:
          type: string
          maxLength: 64
          minLength: 1
        effect:
          type: string
          enum:
          - allow
          - deny
        expired:
          type: boolean
        expires_at:
          type:
          - string
          - "null"
          format: date-time
        filter:
          type: string
          description: "An MQTT topic filter of up to 1,024 bytes."
        group:
          type: string
          maxLength: 64
          minLength: 1
        id:
          type: integer
        max_qos:
          type: integer
          maximum: 2
          minimum: 0
        retain:
          type: boolean
        role:
          type: string
          maxLength: 64
          minLength: 1
        share_groups:
          type: array
          items:
            type: string
      required:
      - action
      - effect
      - expired
      - expires_at
      - filter
      - id
    RecentRefusal:
      type: object
      additionalProperties: false
      description: A refusal and its repeats.
      properties:
        address:
          type: string
          description: "Of the latest, where the server has refused"
        broker:
          type: string
          maxLength: 64
          minLength: 1
        cause:
          type: string
          description: Of the latest
        client:
          type: string
          description: "A registered name; at a login or a CONNECT, only the one that\
            \ the caller has claimed"
          maxLength: 64
          minLength: 1
        client_id:
          type: string
          description: Of the latest
        count:
          type: integer
        event:
          type: string
        first_at:
          type: string
          format: date-time
        last_at:
          type: string
          format: date-time
        reason:
          type: string
        source:
          type: string
          enum:
          - server
          - broker
          - client
        topic:
          type: string
      required:
      - cause
      - count
      - event
      - first_at
      - last_at
      - reason
      - source
    RefusalPage:
      type: object
      additionalProperties: false
      properties:
        next_after:
          type: string
        refusals:
          type: array
          items:
            $ref: "#/components/schemas/RecentRefusal"
      required:
      - refusals
    Relay:
      type: object
      additionalProperties: false
      properties:
        back_end:
          type: string
          enum:
          - simulator
          - optee-development
          - optee
        public_key:
          type: string
          description: 32 bytes in base64url.
          pattern: "^[A-Za-z0-9_-]{43}$"
      required:
      - back_end
      - public_key
    Reported:
      type: object
      additionalProperties: false
      description: "The broker's latest endorsement, which its host may have made\
        \ up."
      properties:
        back_end:
          type: string
          enum:
          - simulator
          - optee-development
          - optee
        device_key:
          type: string
          description: 32 bytes in base64url.
          pattern: "^[A-Za-z0-9_-]{43}$"
        other_device:
          type: boolean
          description: It is by another TEE than the pinned or enrolled one
        relay_key:
          type: string
          description: 32 bytes in base64url.
          pattern: "^[A-Za-z0-9_-]{43}$"
      required:
      - back_end
      - device_key
      - other_device
      - relay_key
    RetentionChange:
      type: object
      additionalProperties: false
      properties:
        filter:
          type: string
          description: "An MQTT topic filter of up to 1,024 bytes."
        outlives_token:
          type: boolean
        still_kept_by:
          type: array
          items:
            $ref: "#/components/schemas/RetentionSetting"
      required:
      - filter
      - outlives_token
      - still_kept_by
    RetentionEntry:
      type: object
      additionalProperties: false
      properties:
        filter:
          type: string
          description: "An MQTT topic filter of up to 1,024 bytes."
        line:
          type: integer
          maximum: 2147483647
          minimum: 0
        outlives_token:
          type: boolean
      required:
      - filter
      - outlives_token
    RetentionFilter:
      type: object
      additionalProperties: false
      properties:
        filter:
          type: string
          description: "An MQTT topic filter of up to 1,024 bytes."
      required:
      - filter
    RetentionList:
      type: object
      additionalProperties: false
      properties:
        retention:
          type: array
          items:
            $ref: "#/components/schemas/RetentionSetting"
      required:
      - retention
    RetentionRemoval:
      type: object
      additionalProperties: false
      properties:
        filter:
          type: string
          description: "An MQTT topic filter of up to 1,024 bytes."
        still_set_by:
          type: array
          items:
            $ref: "#/components/schemas/RetentionSetting"
      required:
      - filter
      - still_set_by
    RetentionSetting:
      type: object
      additionalProperties: false
      description: "Where both kinds of setting match a topic, its messages outlive\
        \ their token."
      properties:
        filter:
          type: string
          description: "An MQTT topic filter of up to 1,024 bytes."
        outlives_token:
          type: boolean
      required:
      - filter
      - outlives_token
    RightChange:
      type: object
      additionalProperties: false
      description: "A client can do more, or less, on the topics of a filter."
      properties:
        action:
          type: string
          enum:
          - pub
          - sub
        client:
          type: string
          maxLength: 64
          minLength: 1
        filter:
          type: string
          description: "An MQTT topic filter of up to 1,024 bytes."
        gained:
          type: boolean
      required:
      - action
      - client
      - filter
      - gained
    RoleEntry:
      type: object
      additionalProperties: false
      properties:
        line:
          type: integer
          maximum: 2147483647
          minimum: 0
        name:
          type: string
          maxLength: 64
          minLength: 1
        rules:
          type: array
          items:
            $ref: "#/components/schemas/RuleEntry"
      required:
      - name
      - rules
    RoleList:
      type: object
      additionalProperties: false
      properties:
        roles:
          type: array
          items:
            $ref: "#/components/schemas/Named"
      required:
      - roles
    Root:
      type: object
      additionalProperties: false
      properties:
        root_key:
          type: string
          description: 32 bytes in base64url.
          pattern: "^[A-Za-z0-9_-]{43}$"
      required:
      - root_key
    Rotation:
      type: object
      additionalProperties: false
      properties:
        retired_keys_published_until:
          type:
          - string
          - "null"
          format: date-time
      required:
      - retired_keys_published_until
    RuleEntry:
      type: object
      additionalProperties: false
      description: A rule of a client or a role.
      properties:
        action:
          type: string
          enum:
          - pub
          - sub
        added_by:
          type: string
          description: "A resource owner. If there is none of that name, the rule\
            \ is the administrator's"
          maxLength: 64
          minLength: 1
        effect:
          type: string
          enum:
          - allow
          - deny
        expires_at:
          type: string
        filter:
          type: string
          description: "An MQTT topic filter of up to 1,024 bytes."
        line:
          type: integer
          maximum: 2147483647
          minimum: 0
        max_qos:
          type: integer
          maximum: 2
          minimum: 0
        retain:
          type: boolean
        share_groups:
          type: array
          items:
            type: string
          maxItems: 32
          minItems: 0
      required:
      - action
      - effect
      - filter
    RuleList:
      type: object
      additionalProperties: false
      properties:
        rules:
          type: array
          items:
            $ref: "#/components/schemas/ListedRule"
      required:
      - rules
    Subject:
      type: object
      additionalProperties: false
      description: "A client, a role or a group, which may not exist. Each kind has\
        \ its own names."
      properties:
        kind:
          type: string
          enum:
          - client
          - role
          - group
        name:
          type: string
          maxLength: 64
          minLength: 1
      required:
      - kind
      - name
    Table:
      type: object
      additionalProperties: false
      description: "The rows of a query's lookup table, column by column."
      properties:
        columns:
          type: array
          items:
            $ref: "#/components/schemas/TableColumn"
    TableColumn:
      type: object
      additionalProperties: false
      description: A column of a lookup table.
      properties:
        name:
          type: string
        values:
          type: array
          description: "One for each row, as text. An empty one is NULL, and a time\
            \ is in ISO 8601"
          items:
            type: string
      required:
      - name
      - values
    TrustedCas:
      type: object
      additionalProperties: false
      description: "The CAs that vouch for a server, in PEM."
      properties:
        certificates:
          type: string
      required:
      - certificates
    User:
      type: object
      additionalProperties: false
      properties:
        administrator:
          type: boolean
        name:
          type: string
          maxLength: 64
          minLength: 1
        owner:
          type:
          - string
          - "null"
      required:
      - administrator
      - name
      - owner
    UserList:
      type: object
      additionalProperties: false
      properties:
        users:
          type: array
          items:
            $ref: "#/components/schemas/User"
      required:
      - users
    WholePolicy:
      type: object
      additionalProperties: false
      description: "Each list must be there, so that one which is forgotten removes\
        \ nothing."
      properties:
        clients:
          type: array
          items:
            $ref: "#/components/schemas/ClientEntry"
        groups:
          type: array
          items:
            $ref: "#/components/schemas/GroupEntry"
        protections:
          type: array
          items:
            $ref: "#/components/schemas/ProtectionEntry"
        retention:
          type: array
          items:
            $ref: "#/components/schemas/RetentionEntry"
        roles:
          type: array
          items:
            $ref: "#/components/schemas/RoleEntry"
      required:
      - clients
      - groups
      - protections
      - retention
      - roles
  securitySchemes:
    adminToken:
      scheme: bearer
      type: http
    ownerToken:
      description: Only within the owner's subtrees.
      scheme: bearer
      type: http
