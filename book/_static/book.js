// A browser forbids a page opened from disk to fetch its neighbours, which the search's excerpts need.
if (location.protocol === "file:") DOCUMENTATION_OPTIONS.SHOW_SEARCH_SUMMARY = false;
