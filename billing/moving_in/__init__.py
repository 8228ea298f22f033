"""What adopted and imported members share: how they become memberships, and being watched at first."""
