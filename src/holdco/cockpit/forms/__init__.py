"""What the founder is asked when steering the portfolio, and the rule that each answer goes to."""
