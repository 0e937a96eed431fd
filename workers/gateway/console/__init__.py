"""The web console: server-rendered pages over the same `routing` functions as the API.

`guard` signs requests in, `rendering` and `live` turn a page's data into HTML and keep it current,
and `pages` has a module for each subject.
"""
