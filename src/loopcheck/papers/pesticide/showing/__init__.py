"""The chapter's figures and explorer."""
