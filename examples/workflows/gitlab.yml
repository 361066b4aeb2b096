# Add to .gitlab-ci.yml. Build the image from this project's Dockerfile, and push it to your registry.
# Set OPENAI_API_KEY as a masked CI/CD variable.
redteam:
  image: $CI_REGISTRY_IMAGE/cargo-redteam:0.1.0
  script:
    - cargo-redteam
  artifacts:
    when: always
    access: developer # the reports hold replies
    expire_in: 1 week
    paths: [redteam-out]
    reports:
      junit: redteam-out/junit.xml
