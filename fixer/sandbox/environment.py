"""The environment variables that point clients at a sandbox."""

# API: the path that gcloud wants in its override, and the Terraform provider's name for the API and its path.
_ENDPOINTS = {
    "compute": ("compute/v1/", "COMPUTE", "compute/v1/"),
    "notebooks": ("", "NOTEBOOKS", "v1/"),
    "storage": ("storage/v1/", "STORAGE", "storage/v1/"),
    "bigquery": ("bigquery/v2/", "BIG_QUERY", "bigquery/v2/"),
    "pubsub": ("", "PUBSUB", "v1/"),
    "cloudresourcemanager": ("", "RESOURCE_MANAGER", "v1/"),
    "serviceusage": ("", "SERVICE_USAGE", "v1/"),
    "secretmanager": ("", "SECRET_MANAGER", "v1/"),
    "dns": ("dns/v1/", "DNS", "dns/v1/"),
}
_TOKEN = "sandbox"


def environment(url: str) -> dict[str, str]:
    """For fixer, gcloud and Terraform. The last two still go to Google for any API that is not named here."""
    variables = {
        "FIXER_ENDPOINT": url,
        "NO_GCE_CHECK": "true",
        "GCE_METADATA_HOST": url.removeprefix("http://"),
        "CLOUDSDK_AUTH_ACCESS_TOKEN": _TOKEN,
        "CLOUDSDK_CORE_CHECK_GCE_METADATA": "false",
        "CLOUDSDK_CORE_DISABLE_USAGE_REPORTING": "true",
        "CLOUDSDK_COMPONENT_MANAGER_DISABLE_UPDATE_CHECK": "true",
        "CHECKPOINT_DISABLE": "1",
        "GOOGLE_OAUTH_ACCESS_TOKEN": _TOKEN,
        "GOOGLE_WORKBENCH_CUSTOM_ENDPOINT": f"{url}/notebooks.googleapis.com/v2/",
        "GOOGLE_PUBSUB_LITE_CUSTOM_ENDPOINT": f"{url}/{{{{region}}}}-pubsublite.googleapis.com/v1/admin/",
    }
    for api, (gcloud_path, terraform_name, terraform_path) in _ENDPOINTS.items():
        root = f"{url}/{api}.googleapis.com/"
        variables[f"CLOUDSDK_API_ENDPOINT_OVERRIDES_{api.upper()}"] = root + gcloud_path
        variables[f"GOOGLE_{terraform_name}_CUSTOM_ENDPOINT"] = root + terraform_path
    return dict(sorted(variables.items()))
