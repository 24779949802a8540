heat_template_version: wallaby
description: A key and a signed certificate for one host, in two files.

parameters:
  host: {type: string}
  authority: {type: string}
  authority_key: {type: string, hidden: true}
  renewal_hours: {type: number}

resources:
  key:
    type: TF::tls_private_key
    properties: {algorithm: ECDSA, ecdsa_curve: P256}

  request:
    type: TF::tls_cert_request
    properties:
      private_key_pem: {get_attr: [key, private_key_pem]}
      dns_names: [{get_param: host}]
      subject:
        - common_name: {get_param: host}

  certificate:
    type: TF::tls_locally_signed_cert
    properties:
      cert_request_pem: {get_attr: [request, cert_request_pem]}
      ca_cert_pem: {get_param: authority}
      ca_private_key_pem: {get_param: authority_key}
      validity_period_hours: 2160
      early_renewal_hours: {get_param: renewal_hours}
      allowed_uses: [digital_signature, server_auth]

  certificate_file:
    type: TF::local_file
    properties:
      filename: {str_replace: {template: pki/HOST.pem, params: {HOST: {get_param: host}}}}
      content: {get_attr: [certificate, cert_pem]}
      file_permission: "0644"

  key_file:
    type: TF::local_sensitive_file
    properties:
      filename: {str_replace: {template: pki/HOST.key, params: {HOST: {get_param: host}}}}
      content: {get_attr: [key, private_key_pem]}
      file_permission: "0600"

outputs:
  expiry:
    value: {get_attr: [certificate, validity_end_time]}
