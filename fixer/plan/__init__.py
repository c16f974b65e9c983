"""Plans: what they are made of, how a playbook becomes one, and how one is compared with the live resources."""
