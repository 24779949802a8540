heat_template_version: wallaby
description: >
  A certificate authority, and a certificate from it for each of two hosts. It needs the providers
  tls and local, and writes into the folder "pki".

parameters:
  domain: {type: string, default: example.test}
  renewal_hours:
    type: number
    default: 240
    description: A deployment renews the hosts' certificates once they expire within so many hours.

resources:
  key:
    type: TF::tls_private_key
    properties: {algorithm: ECDSA, ecdsa_curve: P256}

  authority:
    type: TF::tls_self_signed_cert
    properties:
      private_key_pem: {get_attr: [key, private_key_pem]}
      is_ca_certificate: true
      subject:
        - common_name: {list_join: [" ", [{get_param: domain}, authority]]}
      validity_period_hours: 87600
      allowed_uses: [cert_signing, crl_signing]

  authority_file:
    type: TF::local_file
    properties:
      filename: pki/authority.pem
      content: {get_attr: [authority, cert_pem]}
      file_permission: "0644"

  www:
    type: certificate.yaml
    properties:
      host: {list_join: [., [www, {get_param: domain}]]}
      authority: {get_attr: [authority, cert_pem]}
      authority_key: {get_attr: [key, private_key_pem]}
      renewal_hours: {get_param: renewal_hours}

  mail:
    type: certificate.yaml
    properties:
      host: {list_join: [., [mail, {get_param: domain}]]}
      authority: {get_attr: [authority, cert_pem]}
      authority_key: {get_attr: [key, private_key_pem]}
      renewal_hours: {get_param: renewal_hours}

outputs:
  expiry:
    value:
      www: {get_attr: [www, expiry]}
      mail: {get_attr: [mail, expiry]}
