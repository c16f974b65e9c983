"""A Terraform plan in; verdicts and a Plan out."""
