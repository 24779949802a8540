#pragma once

#include "api/exchange.h"

/* stack_list.c */
Handler list_stacks, list_stacks_in_detail;
/* stacks.c */
Handler show_stack, show_template, show_environment, show_files, list_outputs, show_output;
/* changes.c */
Handler create_stack, update_stack, delete_stack, take_action, mark_resource;
/* signals.c */
Handler signal_resource, answer_guest;
/* software.c */
Handler list_configs, create_config, show_config, delete_config, list_deployments,
    create_deployment, show_deployment, update_deployment, delete_deployment, show_deployed_configs;
/* previews.c */
Handler preview_stack, preview_update;
/* type_template.c */
Handler show_type_template;
/* validate.c */
Handler validate_template;
/* resources.c */
Handler list_resources, show_resource, show_metadata;
/* events.c */
Handler list_events, show_event;
/* capabilities.c */
Handler list_api_versions, show_api_version, show_build, list_types, show_type,
    list_template_versions, list_functions;
