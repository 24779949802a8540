#include "templates/heat_names.h"

#include <string.h>

/* The aliases in Heat's default environment, and Neutron LBaaS, which Octavia replaced. */
static const struct {
  const char *prefix, *replacement;
} aliases[] = {
    {"OS::Quantum::", "OS::Neutron::"},
    {"OS::Ceilometer::", "OS::Aodh::"},
    {"OS::Metering::", "OS::Aodh::"},
    {"OS::Neutron::LBaaS::", "OS::Octavia::"},
};

char *heat_alias(const char *type) {
  for (size_t i = 0; i < G_N_ELEMENTS(aliases); i++)
    if (g_str_has_prefix(type, aliases[i].prefix))
      return g_strconcat(aliases[i].replacement, type + strlen(aliases[i].prefix), NULL);
  return NULL;
}

#define PROVIDERS(name) "TF::openstack_" name

/* The first match counts. A name that ends in '*' stands for all that start so. */
static const struct {
  const char *pattern, *instead;
} unsupported[] = {
    {"AWS::AutoScaling::*", NULL},
    {"AWS::CloudFormation::Stack", "OS::Heat::Stack"},
    {"AWS::CloudFormation::*", NULL},
    {"AWS::CloudWatch::Alarm", "OS::Aodh::GnocchiAggregationByResourcesAlarm"},
    {"AWS::EC2::EIP", "OS::Neutron::FloatingIP"},
    {"AWS::EC2::EIPAssociation", "OS::Neutron::FloatingIPAssociation"},
    {"AWS::EC2::Instance", "OS::Nova::Server"},
    {"AWS::EC2::InternetGateway", "OS::Neutron::Router"},
    {"AWS::EC2::NetworkInterface", "OS::Neutron::Port"},
    {"AWS::EC2::RouteTable", "OS::Neutron::Router"},
    {"AWS::EC2::SecurityGroup", "OS::Neutron::SecurityGroup"},
    {"AWS::EC2::Subnet", "OS::Neutron::Subnet"},
    {"AWS::EC2::SubnetRouteTableAssociation", "OS::Neutron::RouterInterface"},
    {"AWS::EC2::VPC", "OS::Neutron::Net"},
    {"AWS::EC2::VPCGatewayAttachment", "OS::Neutron::RouterGateway"},
    {"AWS::EC2::Volume", "OS::Cinder::Volume"},
    {"AWS::EC2::VolumeAttachment", "OS::Cinder::VolumeAttachment"},
    {"AWS::ElasticLoadBalancing::LoadBalancer", "OS::Octavia::LoadBalancer"},
    {"AWS::IAM::AccessKey", PROVIDERS("identity_ec2_credential_v3")},
    {"AWS::IAM::User", "OS::Keystone::User"},
    {"AWS::RDS::DBInstance", PROVIDERS("db_instance_v1")},
    {"AWS::S3::Bucket", "OS::Swift::Container"},
    {"OS::Aodh::Alarm", "OS::Aodh::GnocchiAggregationByResourcesAlarm"},
    {"OS::Aodh::CombinationAlarm", "OS::Aodh::CompositeAlarm"},
    {"OS::Aodh::LBMemberHealthAlarm", NULL},
    {"OS::Blazar::*", NULL},
    {"OS::Cinder::EncryptedVolumeType", NULL},
    {"OS::Cinder::QoSAssociation", PROVIDERS("blockstorage_qos_association_v3")},
    {"OS::Cinder::QoSSpecs", PROVIDERS("blockstorage_qos_v3")},
    {"OS::Designate::Domain", "OS::Designate::Zone"},
    {"OS::Designate::Record", "OS::Designate::RecordSet"},
    {"OS::Glance::Image", "OS::Glance::WebImage"},
    {"OS::Heat::AccessPolicy", NULL},
    {"OS::Heat::DeployedServer", NULL},
    {"OS::Heat::HARestarter", NULL},
    {"OS::Heat::InstanceGroup", "OS::Heat::ResourceGroup"},
    {"OS::Ironic::*", NULL},
    {"OS::Magnum::Bay", PROVIDERS("containerinfra_cluster_v1")},
    {"OS::Magnum::BayModel", PROVIDERS("containerinfra_clustertemplate_v1")},
    {"OS::Magnum::Cluster", PROVIDERS("containerinfra_cluster_v1")},
    {"OS::Magnum::ClusterTemplate", PROVIDERS("containerinfra_clustertemplate_v1")},
    {"OS::Manila::SecurityService", PROVIDERS("sharedfilesystem_securityservice_v2")},
    {"OS::Manila::Share", PROVIDERS("sharedfilesystem_share_v2")},
    {"OS::Manila::ShareNetwork", PROVIDERS("sharedfilesystem_sharenetwork_v2")},
    {"OS::Manila::ShareType", NULL},
    {"OS::Mistral::CronTrigger", PROVIDERS("workflow_cron_trigger_v2")},
    {"OS::Mistral::*", NULL},
    {"OS::Monasca::*", NULL},
    {"OS::Neutron::Firewall", PROVIDERS("fw_group_v2")},
    {"OS::Neutron::FirewallPolicy", PROVIDERS("fw_policy_v2")},
    {"OS::Neutron::FirewallRule", PROVIDERS("fw_rule_v2")},
    {"OS::Neutron::FlowClassifier", NULL},
    {"OS::Neutron::HealthMonitor", "OS::Octavia::HealthMonitor"},
    {"OS::Neutron::IKEPolicy", PROVIDERS("vpnaas_ike_policy_v2")},
    {"OS::Neutron::IPsecPolicy", PROVIDERS("vpnaas_ipsec_policy_v2")},
    {"OS::Neutron::IPsecSiteConnection", PROVIDERS("vpnaas_site_connection_v2")},
    {"OS::Neutron::L2Gateway*", NULL},
    {"OS::Neutron::LoadBalancer", "OS::Octavia::LoadBalancer"},
    {"OS::Neutron::Metering*", NULL},
    {"OS::Neutron::NetworkGateway", NULL},
    {"OS::Neutron::Pool", "OS::Octavia::Pool"},
    {"OS::Neutron::PoolMember", "OS::Octavia::PoolMember"},
    {"OS::Neutron::PortChain", NULL},
    {"OS::Neutron::PortPair*", NULL},
    {"OS::Neutron::TaaS::*", NULL},
    {"OS::Neutron::VPNService", PROVIDERS("vpnaas_service_v2")},
    {"OS::Octavia::Flavor", PROVIDERS("lb_flavor_v2")},
    {"OS::Octavia::FlavorProfile", PROVIDERS("lb_flavorprofile_v2")},
    {"OS::Octavia::Quota", PROVIDERS("lb_quota_v2")},
    {"OS::Sahara::*", NULL},
    {"OS::Senlin::*", NULL},
    {"OS::Trove::Cluster", NULL},
    {"OS::Trove::Instance", PROVIDERS("db_instance_v1")},
    {"OS::Vitrage::*", NULL},
    {"OS::Zaqar::*", NULL},
    {"OS::Zun::*", NULL},
};

char *heat_type_advice(const char *type) {
  g_autofree char *newer = heat_alias(type);
  for (size_t i = 0; i < G_N_ELEMENTS(unsupported); i++) {
    if (!g_pattern_match_simple(unsupported[i].pattern, newer ? newer : type))
      continue;
    if (unsupported[i].instead)
      return g_strdup_printf("; hearth lacks this type of Heat's. The nearest is %s, which has "
                             "other properties",
                             unsupported[i].instead);
    return g_strdup("; hearth lacks this type of Heat's. An environment (-e) can map it to a "
                    "template");
  }
  return NULL;
}
