package dev.propolis.as;

import org.junit.jupiter.api.Test;

class MetadataTest extends PolicyFixture {
  private static final String ROUTE = "/.well-known/oauth-authorization-server";

  @Test
  void anyoneReadsWhatExistsAtTheIssuersAddress() {
    api.send("GET", ROUTE, null)
        .expectJson(
            """
            {'issuer': 'https://as.example',
             'token_endpoint': 'https://as.example/token',
             'jwks_uri': 'https://as.example/jwks',
             'grant_types_supported': ['client_credentials'],
             'registration_endpoint': 'https://as.example/register',
             'introspection_endpoint': 'https://as.example/introspect',
             'revocation_endpoint': 'https://as.example/revoke',
             'propolis_secret_endpoint': 'https://as.example/secret',
             'propolis_feed_endpoint': 'https://as.example/feed',
             'tls_client_certificate_bound_access_tokens': false,
             'token_endpoint_auth_methods_supported': ['client_secret_basic', 'private_key_jwt'],
             'token_endpoint_auth_signing_alg_values_supported': ['EdDSA'],
             'revocation_endpoint_auth_methods_supported': ['client_secret_basic', 'private_key_jwt'],
             'revocation_endpoint_auth_signing_alg_values_supported': ['EdDSA'],
             'introspection_endpoint_auth_methods_supported': ['client_secret_basic'],
             'response_types_supported': []}
            """);
    api.send("POST", ROUTE, null).expectError(403, "access_denied");
  }
}
